unit_tests = []

unit_tests += ['cubature', 'mc', 'matrices', 'norm']
simulation = declare_dependency(link_with: static_library('simulation', 'one_step.c', 'sgd.c', dependencies: support))
extras += [simulation]
