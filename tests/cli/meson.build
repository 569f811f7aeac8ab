unit_tests = ['commands', 'sweep', 'formats']
slow_tests = ['claims', 'limits']

runner = static_library(
  'runner',
  'run.c',
  c_args: '-DCOMMAND_FOLDER="@0@"'.format(meson.project_build_root() / 'src/cli'),
  dependencies: [support, jansson],
)
extras = [jansson, declare_dependency(link_with: runner)]
