law_settings = declare_dependency(
  link_with: static_library('law_settings', 'settings.c', 'moments.c', dependencies: support),
)

one_cycle = '-DONE_CYCLE="@0@"'.format(meson.project_source_root() / 'tests/reference/one_cycle.csv')
extras = [law_settings, declare_dependency(compile_args: one_cycle)]
unit_tests = ['solved', 'sampled', 'forecast']
slow_tests = ['large']
