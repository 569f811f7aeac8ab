subdir('read')
