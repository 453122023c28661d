function value = ex4py_answer(varargin)
  % Given some values, keep them. Given none, hand out the next.
  mlock();
  persistent waiting = {};
  if nargin > 0
    waiting = varargin;
  else
    value = waiting{1};
    waiting(1) = [];
  end
end
