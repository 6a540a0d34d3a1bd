//! A minimal MCP client over a child's standard streams.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, ExitStatus, Stdio};

use serde_json::{Value, json};

use super::Running;

pub struct Client {
    pub server: Running,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

impl Client {
    /// Starts the server without a handshake.
    pub fn spawn(command: &mut Command) -> Self {
        let mut server = Running::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let replies = BufReader::new(server.0.stdout.take().unwrap());
        Self { server, replies, last_id: 0 }
    }

    pub fn connect(command: &mut Command) -> Self {
        Self::connect_as(command, "tests")
    }

    pub fn connect_as(command: &mut Command, name: &str) -> Self {
        let mut client = Self::spawn(command);
        let info = json!({"name": name, "version": "1"});
        client.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info}),
        );
        client.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        client
    }

    pub fn write(&mut self, line: &str) {
        self.server.0.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string(),
        );
        self.last_id
    }

    /// The next message. Anything on standard output that is not JSON fails the test.
    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("not a protocol message: {line:?}"))
    }

    /// The whole reply, with its `result` or `error`.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let reply = self.receive();
        assert_eq!(reply["id"], id, "{reply}");
        reply
    }

    /// A tool's result.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))["result"].take()
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn text(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments);
        assert_ne!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}")).to_owned()
    }

    /// The answer of a history tool in the `json` format.
    #[track_caller]
    pub fn json(&mut self, tool: &str, mut arguments: Value) -> Value {
        arguments["format"] = "json".into();
        serde_json::from_str(&self.text(tool, arguments)).unwrap()
    }

    /// The message of a call that must fail.
    #[track_caller]
    pub fn error(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    /// Ends the server's input and waits for it to exit.
    pub fn close(mut self) -> ExitStatus {
        drop(self.server.0.stdin.take());
        self.server.wait()
    }
}
