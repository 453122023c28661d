function results = ex4py_call(name, outputs, unset, calls)
  % Call a learner's function once for each field of `calls`, a struct of its arguments.
  % `unset` matches the error for an output that was never set.
  results = struct();
  for [inputs, key] = calls
    result = attempt(name, outputs, struct2cell(inputs));
    if outputs > 1 && ~isempty(regexp(result.error, unset, 'once'))
      % That is work still to do, not a crash.
      result = attempt(name, 1, struct2cell(inputs));
    end
    results.(key) = result;
  end
end

function result = attempt(name, outputs, inputs)
  result = struct('error', '', 'file', '', 'line', 0, 'progress', 0, 'printed', 0);
  % Plain variables, since Octave 10 lets an unset output into a cell without an error.
  names = sprintf('v%d ', 1:outputs);
  try
    result.printed = numel(evalc(['[' names '] = feval(name, inputs{:});']));
    values = eval(['{' names '}']);
    for k = find(cellfun(@(v) isnumeric(v) || islogical(v), values))
      result.(sprintf('value%02d', k)) = full(double(values{k}));
    end
  catch problem
    result.error = problem.message;
    folder = fileparts(mfilename('fullpath'));
    for frame = flipud(problem.stack(:))'
      [place, file] = fileparts(frame.file);
      if strcmp(place, folder) && ~strcmp(file, mfilename()) && frame.line > 0
        result.progress = max(result.progress, frame.line);
        if ~exist(fullfile(folder, [file '.supplied']), 'file')
          result.file = file;
          result.line = frame.line;
        end
      end
    end
  end
end
