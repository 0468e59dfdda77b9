// relay: a tiny message broker, here to be browsed.
// Put the cursor on a name and press Enter; press ? for the keys.
#include "relay/broker.h"

using namespace relay;

static std::unique_ptr<Sink> make_audit_sink() {
  auto tee = std::make_unique<TeeSink>();
  tee->add(std::make_unique<ConsoleSink>());
  tee->add(std::make_unique<RotatingSink>("audit.log", 1 << 20));
  return tee;
}

int main(int argc, char **argv) {
  Broker broker(64);
  broker.subscribe("chat.*", std::make_unique<ConsoleSink>());
  broker.subscribe("audit.*", make_audit_sink());

  for (int i = 1; i < argc; i++) {
    Message message;
    message.topic = "chat.general";
    message.body = argv[i];
    Status status = broker.publish(message);
    if (!status.ok()) {
      std::fprintf(stderr, "relay: %s\n", status.reason());
      return 1;
    }
  }
  return broker.run() == argc - 1 ? 0 : 1;
}
