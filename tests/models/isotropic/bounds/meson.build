unit_tests = ['norm_bound', 'recursion', 'simulated']
extras = [simulation]
