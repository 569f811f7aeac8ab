dense_moment = declare_dependency(
  link_with: static_library('dense_moment', 'dense_moment.c', dependencies: support),
)

unit_tests = ['prepare', 'random', 'variance']
extras = [dense_moment]
