//! Drives headless Chromium through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --hide-scrollbars --user-data-dir=profile --remote-debugging-pipe";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    calls: u32,
    /// All that the page has reported by itself.
    pub events: Vec<Value>,
}

impl Browser {
    pub fn start(sandbox: &Sandbox) -> Self {
        let as_root = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
        let line = format!("exec chromium {FLAGS} {as_root} 3<&0 4>&1 >/dev/null 2>&1");
        let mut process = sandbox
            .process("sh")
            .args(["-c", &line])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, answers, session: Value::Null, calls: 0, events: Vec::new() };
        let target = browser.call("Target.createTarget", &json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": target["targetId"], "flatten": true });
        browser.session = browser.call("Target.attachToTarget", &attach)["sessionId"].take();
        for domain in ["Network", "Log", "Runtime"] {
            browser.call(&format!("{domain}.enable"), &json!({}));
        }
        browser
    }

    pub fn call(&mut self, method: &str, params: &Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            let mut message: Value =
                serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium ended")).unwrap();
            if message["id"] == self.calls {
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", &json!({ "expression": expression, "returnByValue": true }))["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while self.evaluate(&format!("document.readyState == 'complete' && !!({condition})"))
            != true
        {
            assert!(
                Instant::now() < deadline,
                "never true: {condition}\n{}",
                self.evaluate("document.body.innerText")
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn open(&mut self, url: &str) {
        self.evaluate("window.isOld = true");
        self.call("Page.navigate", &json!({ "url": url }));
        self.wait_until("!window.isOld");
    }

    pub fn type_keys(&mut self, keys: &str) {
        for key in keys.chars() {
            let (name, code) =
                if key == '\r' { ("Enter".to_owned(), 13) } else { (key.to_string(), 0) };
            self.call("Input.dispatchKeyEvent", &json!({ "type": "keyDown", "key": name, "text": key, "windowsVirtualKeyCode": code }));
        }
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.call(
            "Emulation.setDeviceMetricsOverride",
            &json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false }),
        );
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It exits when its pipe closes.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
