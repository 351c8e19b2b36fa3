// Near misses: names that start with "dom".
namespace domain {

int Labels(const char* host) {
  int labels = 1;
  for (; *host; host++) {
    labels += *host == '.';
  }
  return labels;
}

int ports[64] = {80, 443};
int cache[256];

}  // namespace domain
