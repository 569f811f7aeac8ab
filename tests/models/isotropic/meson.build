unit_tests = ['lists', 'matrices']
simulation = declare_dependency(link_with: static_library('simulation', 'step/one_step.c', 'sgd.c', dependencies: support))
extras = [simulation]
