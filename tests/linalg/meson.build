unit_tests = ['perron']
