unit_tests = ['decimal', 'step', 'digits', 'rate', 'prove']
