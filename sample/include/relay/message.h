// The unit of work that the relay moves from publishers to sinks.
#pragma once

#include <cstdint>
#include <string>

#if defined(_WIN32)
#define RELAY_API __declspec(dllexport)
#else
#define RELAY_API __attribute__((visibility("default")))
#endif

/// Leave the calling function if a step failed.
#define RELAY_TRY(step)            \
  do {                             \
    relay::Status tried = (step);  \
    if (!tried.ok()) return tried; \
  } while (0)

namespace relay {

enum class Priority { Low, Normal, Urgent };

struct Message {
  std::string topic;
  std::string body;
  Priority priority = Priority::Normal;
  std::uint64_t stamp = 0;
  int attempts = 0;

  std::size_t size() const { return topic.size() + body.size(); }
};

/// The outcome of an operation: success, or the reason for a failure.
class RELAY_API Status {
 public:
  Status() = default;
  explicit Status(const char *reason) : reason_(reason) {}

  bool ok() const { return reason_ == nullptr; }
  const char *reason() const { return reason_; }

 private:
  const char *reason_ = nullptr;
};

/// Milliseconds since the machine started.
std::uint64_t now();

}  // namespace relay
