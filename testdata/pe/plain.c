// Compiled without debug info, so a PDB has only its public symbols.
int undescribed_table[12] = {4, 5, 6};

int undescribed(int x) { return undescribed_table[x] ^ 0x55; }
