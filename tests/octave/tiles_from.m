function array = tiles_from(varargin)
  % Call displayData with its drawing commands turned off, since there may be no screen.
  folder = tempname();
  mkdir(folder);
  for name = {'imagesc', 'colormap', 'gray', 'axis', 'drawnow'}
    file = fopen(fullfile(folder, [name{1} '.m']), 'w');
    fprintf(file, 'function h = %s(varargin)\n  h = 0;\nend\n', name{1});
    fclose(file);
  end
  evalc('addpath(folder); [~, array] = displayData(varargin{:}); rmpath(folder);');
  confirm_recursive_rmdir(false, 'local');
  rmdir(folder, 's');
end
