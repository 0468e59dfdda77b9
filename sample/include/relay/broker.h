// Routes published messages to the sinks that asked for their topic.
#pragma once

#include <memory>
#include <vector>

#include "relay/queue.h"
#include "relay/sink.h"

namespace relay {

class RELAY_API Broker {
 public:
  explicit Broker(std::size_t capacity) : queue_(capacity) {}

  /// Send every message whose topic fits the pattern to this sink. `*` stands for any text.
  void subscribe(const std::string &pattern, std::unique_ptr<Sink> sink);

  /// Accept a message. Urgent ones are delivered at once, the rest on the next run().
  Status publish(Message message);

  /// Deliver all that waits, and return how many messages got through.
  int run();

 private:
  struct Route {
    std::string pattern;
    std::unique_ptr<Sink> sink;
  };

  Status deliver(const Message &message);

  Queue queue_;
  std::vector<Route> routes_;
  int delivered_ = 0;
};

}  // namespace relay
