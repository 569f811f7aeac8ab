unit_tests = ['dense', 'perron']
