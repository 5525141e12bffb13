// What `attach` and `dump` say of a service that waits for a server outside it.

#include <gmock/gmock.h>

#include "tests/attach/subject.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kClientLibrary = R"(
  const net = require('node:net');
  exports.Client = class extends require('node:events') {
    constructor(port) {
      super();
      this._queue = [];
      this.socket = net.connect(port, '127.0.0.1').on('data', (reply) => this._take(reply));
    }
    _take(reply) {
      if (reply.length > 99) this._queue.shift()(reply);
    }
    ask() {
      this.socket.write('?');
      return new Promise((resolve) => this._queue.push(resolve));
    }
  };
  exports.Worker = class {
    constructor(port) {
      this.client = new exports.Client(port);
      if (port) this.run().catch(console.error);
    }
    async run() {
      while (!this.isClosed) {
        await null;
        await this.client.ask();
      }
    }
    start() {
      return this.run();
    }
  };)";

class Service : public ::testing::Test {
 protected:
  Attached dump_with_library(const std::string& code) const {
    scratch_.write("node_modules/queue.cjs", kClientLibrary);
    const std::string main = scratch_.write(
        "main.cjs", fmt::format("const {{ Client, Worker }} = require('queue.cjs'), port = {};\n"
                                "setInterval(() => console.log('beat'), 1300);\n{}",
                                port_, code));
    return Subject(traced(scratch_, "waits", {all_nodes()[0], main})).attach();
  }

  Scratch scratch_;
  // It greets, and says no more.
  Subject server_{{all_nodes()[0], "-e", R"(
    const server = net.createServer((socket) => socket.on('error', () => {}).write('hi'));
    server.listen(0, '127.0.0.1', () => console.log(`${server.address().port} beat`));)"}};
  std::string port_ = std::to_string(std::stoi(server_.output()));
};

TEST_F(Service, ARequestInAClientsQueueWaitsForItsConnection) {
  for (const char* shape :
       {"socketInAField", "wrappedSocket", "socketInAClosure", "cursor", "pipeline"}) {
    for_each_look("clients.mjs", {shape, port_}, [&](const Attached& attached) {
      EXPECT_EQ(attached.report["verdict"], "waiting");
      EXPECT_EQ(attached.first()["cause"], "external-wait");
      EXPECT_THAT(attached.first()["summary"].dump(), HasSubstr("127.0.0.1:" + port_));
      EXPECT_THAT(attached.first()["culprit"], IsEmpty());
    });
  }
}

TEST_F(Service, AConnectionNearbyIsNotWhatEveryWaitIsFor) {
  for (const char* shape : {"anotherClientInAField", "closedSocket", "leakedLock"}) {
    for_each_look("clients.mjs", {shape, port_}, [](const Attached& attached) {
      EXPECT_EQ(attached.first()["cause"], "resolver-never-called");
    });
  }
}

TEST_F(Service, ATimerThatOnlySeesAQueueIsNotSaidToBeAwaited) {
  for_each_look("clients.mjs", {"timerInSight", port_}, [](const Attached& attached) {
    EXPECT_THAT(attached.first()["summary"].dump(), HasSubstr("may or may not"));
  });
}

TEST_F(Service, WhoeverHoldsAPromiseReachesTheResolverOnIt) {
  for_each_look("clients.mjs", {"resolverOnItsPromise", port_}, [](const Attached& attached) {
    EXPECT_EQ(attached.report["verdict"], "waiting");
    EXPECT_THAT(attached.first()["held_by"].get<Words>(), Contains("queue"));
  });
}

TEST_F(Service, ALibraryIsNotBlamedForAServersSilence) {
  const Attached attached = dump_with_library("(async () => await new Client(port).ask())();");
  EXPECT_EQ(attached.first()["cause"], "external-wait");
  EXPECT_THAT(attached.first()["culprit"], IsEmpty()) << attached.outcome.err;
}

TEST_F(Service, WorkThatALibraryBeganForItselfIsNoRoot) {
  const Attached own = dump_with_library("new Worker(port);");
  EXPECT_EQ(own.report["verdict"], "ok") << own.outcome.err;
  const Attached asked_for = dump_with_library("new Worker(port).start().then(console.log);");
  EXPECT_EQ(asked_for.report["verdict"], "waiting") << asked_for.outcome.err;
}

TEST_F(Service, WorkThatALibraryRunsForARequestIsPartOfIt) {
  scratch_.write("node_modules/db.mjs", R"(export const kept = [];
    export const query = () => new Promise((resolve) => kept.push(resolve));
    export function transaction(work) {
      const job = { work };
      queueMicrotask(() => job.work().then((value) => job.finish(value)));
      return new Promise((resolve) => (job.finish = resolve));
    })");
  const std::string main = scratch_.write("main.mjs", R"(import http from 'node:http';
    import { query, transaction } from './node_modules/db.mjs';
    const server = http.createServer(async (request, response) => {
      console.log('beat');
      await transaction(async () => {
        await query();
      });
      response.end();
    }).listen(0, '127.0.0.1', () => http.get(`http://127.0.0.1:${server.address().port}/pay`));)");
  const Attached attached = Subject({all_nodes()[0], "--inspect-port=0", main}).attach();
  ASSERT_EQ(attached.report["findings"].size(), 1) << attached.outcome.err;
  EXPECT_EQ(attached.first()["root"]["name"], "GET /pay");
  EXPECT_EQ(attached.chain().back(), "main.mjs:6");
}

TEST_F(Service, AClientsWaitComesBeforeARequestThatHasNoChain) {
  const std::string main = scratch_.write("main.mjs", R"(import http from 'node:http';
    const server = http.createServer(() => console.log('beat'));
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    await fetch(`http://127.0.0.1:${server.address().port}/`);)");
  const Attached attached = Subject({all_nodes()[0], "--inspect-port=0", main}).attach();
  EXPECT_THAT(attached.chain(), Contains("main.mjs:4")) << attached.outcome.err;
}

TEST_F(Service, AnUnansweredRequestComesBeforeTheWaitForTheServersEnd) {
  const std::string main = scratch_.write("main.mjs", R"(import http from 'node:http';
    import { once } from 'node:events';
    const server = http.createServer((request, response) => {
      setTimeout(() => response.end(), 1e6);
      console.log('beat');
    }).listen(0, '127.0.0.1', () => http.get(`http://127.0.0.1:${server.address().port}/slow`));
    await once(server, 'close');)");
  const Words command = {all_nodes()[0], "--inspect-port=0", main};
  for (const Words& each : {command, traced(scratch_, "waits", command)}) {
    const Attached attached = Subject(each).attach();
    EXPECT_EQ(attached.first()["root"]["name"], "GET /slow") << attached.outcome.err;
    EXPECT_THAT(attached.first()["advice"].dump(), HasSubstr("If a callback is to answer"));
  }
}

}  // namespace
}  // namespace borescope::testing
