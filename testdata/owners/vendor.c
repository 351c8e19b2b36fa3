// Built without debug info and put in an archive, as a third party's library would be.
const unsigned char vendor_table[200] = {7, 11, 13, 17};

int vendor_checksum(const char *s) { return vendor_table[*s & 127]; }
