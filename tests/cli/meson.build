unit_tests = ['commands', 'sweep', 'rows', 'budget', 'formats', 'tables', 'plots', 'manual', 'spikes', 'conjecture', 'proofs', 'curvatures']
slow_tests = ['claims', 'limits']

runner = static_library(
  'runner',
  'run.c',
  c_args: '-DCOMMAND_FOLDER="@0@"'.format(meson.project_build_root() / 'src/cli'),
  dependencies: [support, jansson],
)
completion = '-DCOMPLETION="@0@"'.format(meson.project_source_root() / 'scripts/completion.bash')
extras = [jansson, declare_dependency(link_with: runner, compile_args: completion)]
