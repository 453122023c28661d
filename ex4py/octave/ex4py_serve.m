function ex4py_serve()
  % Answer the calls of session.py, one for each byte that arrives on the standard input.
  mlock();
  more('off');
  warning('off', 'all');
  home = pwd();
  data = '';
  do
    printf('\nex4py is ready\n');
    fflush(stdout);
    if isempty(fread(stdin, 1))
      return
    end
    request = load('-mat', 'ex4py_request');
    if ~isempty(request.data) && ~strcmp(request.data, data)
      data = request.data;
      addpath(data, '-end');
    end
    for name = request.stale(:)'
      clear('-f', char(name));
    end
    try
      reply = call(request.name, request.outputs, struct2cell(request.inputs));
    catch problem
      reply = {problem.message, {problem.stack.file}, [problem.stack.line]};
    end
    if ~strcmp(pwd(), home)
      cd(home);
    end
    file = fopen('ex4py_reply', 'r+');  % what is left of a longer reply does no harm
    fwrite(file, pack(reply), 'double');
    fclose(file);
  until false
end

function reply = call(name, outputs, inputs)
  % Plain variables, since Octave 10 lets an unset output into a cell without an error.
  names = sprintf('v%d ', 1:outputs)(1:end * (outputs > 0));
  target = merge(outputs > 0, ['[' names '] = '], '');
  printed = evalc([target 'feval(name, inputs{:});']);
  reply = {eval(['{' names '}']), printed};
end

function packed = pack(value)
  % Any value as a column of doubles: a number for its kind, its sizes, and its contents.
  sizes = [ndims(value), size(value)]';
  if iscomplex(value)
    packed = [4; pack({real(value), imag(value)})];
  elseif isnumeric(value) || islogical(value) || ischar(value)
    packed = [1 + islogical(value) + 2 * ischar(value); sizes; double(full(value(:)))];
  elseif iscell(value)
    items = cellfun(@pack, value(:), 'UniformOutput', false);
    packed = [5; sizes; vertcat(items{:})];
  elseif isstruct(value) && isscalar(value)
    packed = [6; pack({fieldnames(value), struct2cell(value)})];
  else
    packed = 0;
  end
end
