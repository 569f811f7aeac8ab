unit_tests = ['records']
