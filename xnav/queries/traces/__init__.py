"""From a log to the places that it names: compilers' messages, and the stacks of debuggers, sanitizers and kernels."""
