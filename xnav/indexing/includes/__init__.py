"""Which files an `#include` names, and what each file sees through its includes."""
