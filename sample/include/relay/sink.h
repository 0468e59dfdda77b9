// The places that a message can be delivered to.
#pragma once

#include <cstdio>
#include <memory>
#include <vector>

#include "relay/codec.h"
#include "relay/message.h"

namespace relay {

/// Something that accepts messages.
class RELAY_API Sink {
 public:
  virtual ~Sink() = default;

  /// Deliver one message. A failure makes the broker try again later.
  virtual Status write(const Message &message) = 0;
  virtual void flush() {}
};

class ConsoleSink : public Sink {
 public:
  Status write(const Message &message) override;
};

/// Appends encoded messages to a file.
class FileSink : public Sink {
 public:
  FileSink(const std::string &path, const char *codec_name);
  ~FileSink() override;

  Status write(const Message &message) override;
  void flush() override;

 protected:
  Status open();
  void close();

  std::string path_;
  std::size_t written_ = 0;

 private:
  const codec *codec_;
  std::FILE *file_ = nullptr;
};

/// Starts a new file whenever the current one has grown past a limit.
class RotatingSink : public FileSink {
 public:
  RotatingSink(const std::string &path, std::size_t limit) : FileSink(path, "hex"), limit_(limit) {}

  Status write(const Message &message) override;

 private:
  std::size_t limit_;
};

/// Copies each message to several sinks.
class TeeSink : public Sink {
 public:
  void add(std::unique_ptr<Sink> sink) { sinks_.push_back(std::move(sink)); }

  Status write(const Message &message) override;

 private:
  std::vector<std::unique_ptr<Sink>> sinks_;
};

}  // namespace relay
