#include "relay/message.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <time.h>
#endif

namespace relay {

#ifdef _WIN32
std::uint64_t now() { return GetTickCount64(); }
#else
std::uint64_t now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}
#endif

}  // namespace relay
