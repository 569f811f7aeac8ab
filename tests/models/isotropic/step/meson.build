unit_tests = ['quad', 'cubature', 'memory', 'mc', 'norm']

eight_lanes = static_library(
  'eight_lanes',
  kernel_source,
  c_args: ['-DLANES=8', '-DINSTRUCTION_SET=eight_lanes', '-Wno-psabi'],
  include_directories: private_headers,
)
extras = [simulation, declare_dependency(link_with: eight_lanes)]
