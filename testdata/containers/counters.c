/* Has thread-local and ordinary variables, which WebAssembly counts from different bases. */
_Thread_local int mine[50] = {4};
_Thread_local int recent[10] = {5};
int everyones[3] = {1, 2, 3};

__attribute__((export_name("count"))) int count(int i) { return mine[i]++ + recent[i]++ + everyones[i]++; }
