unit_tests = ['step', 'digits', 'rate', 'prove']
