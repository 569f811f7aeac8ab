unit_tests = ['problem']
extras = dependency('threads')
