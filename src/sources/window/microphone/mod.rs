//! Whether the user is in a call: a meeting program or a browser holds a microphone. No sound is ever read.
//!
//! A thread of its own asks the system's sound server, which may be slow or absent, and rings the watching thread.

#[cfg_attr(target_os = "linux", path = "pulse.rs")]
#[cfg_attr(target_os = "macos", path = "core_audio.rs")]
#[cfg_attr(windows, path = "wasapi.rs")]
mod system;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use self::system::SoundServer;
use super::Bell;
use crate::privacy::windows::is_browser;
use crate::sources::worker::{Control, Worker};
use crate::sources::{Health, Sink, Update};

const NAME: &str = "calls";

/// Recorders, noise filters and voice assistants hold the microphone all day, so only these and browsers count.
/// `avconferenced` carries FaceTime, and `webkit` Safari.
#[rustfmt::skip]
const MEETING_PROGRAMS: &[&str] = &[
    "avconferenced", "chime", "ciscocollabhost", "dingtalk", "discord", "element", "facetime", "feishu", "goto",
    "gotomeeting", "jami", "jitsi", "lark", "linphone", "lync", "mattermost", "meet", "msteams", "ringcentral",
    "signal", "skype", "skypeforlinux", "slack", "slackmacgap", "teams", "teams2", "telegram", "telemost", "tuple",
    "vesktop", "viber", "webex", "webexmta", "webkit", "wechat", "wemeet", "wemeetapp", "whatsapp", "zoom",
];

/// The ids on macOS in which no single word names the program. `im.riot.app` is Element.
const MEETING_BUNDLES: &[&str] = &[
    "cisco-systems.spark",
    "com.alibaba.dingtalkmac",
    "com.cisco.webexmeetingsapp",
    "com.larksuite.",
    "com.tencent.meeting",
    "com.tencent.xinwechat",
    "im.riot.app",
];

/// Keeps `in_call` up to date until dropped, and rings `bell` at each change.
pub fn watch(in_call: Arc<AtomicBool>, sink: Sink, bell: Bell) -> Worker {
    let tell = move |is_call: bool| {
        if in_call.swap(is_call, Ordering::Relaxed) != is_call {
            bell.ring();
        }
    };
    Worker::spawn(NAME, sink, move |sink, control| {
        let followed = follow(sink, control, &tell);
        tell(false);
        followed.map(|()| sink(Update::Health(NAME, Health::off(system::ABSENT))))
    })
}

/// Returns once there is no sound server. A machine without one is not at fault, and may get one at the next login.
fn follow(sink: &Sink, control: &Control, tell: &impl Fn(bool)) -> Result<()> {
    let Some(mut server) = SoundServer::connect()? else { return Ok(()) };
    sink(Update::Health(NAME, Health::ok(system::DESCRIPTION)));
    loop {
        tell(server.listeners()?.iter().any(|program| makes_calls(program)));
        if !server.await_change(control) || control.is_stopping() {
            return Ok(());
        }
    }
}

/// Takes any system's name for a program: `zoom`, `ms-teams.exe`, `us.zoom.xos`, `ZOOM VoiceEngine`.
fn makes_calls(program: &str) -> bool {
    let name = program.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    words.any(|word| MEETING_PROGRAMS.contains(&word))
        || MEETING_BUNDLES.iter().any(|bundle| name.starts_with(bundle))
        || is_browser(program)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meeting_programs_and_browsers_make_calls_and_recorders_do_not() {
        for program in [
            "ZOOM VoiceEngine",
            "ms-teams.exe",
            "us.zoom.xos",
            "com.google.Chrome.helper",
            "firefox",
            "Cisco-Systems.Spark",
            "com.tencent.meeting",
            "com.cisco.webexmeetingsapp",
            "com.alibaba.DingTalkMac",
            "com.tencent.xinWeChat",
            "im.riot.app.helper",
        ] {
            assert!(makes_calls(program), "{program}");
        }
        for program in [
            "obs",
            "easyeffects",
            "NVIDIA Broadcast.exe",
            "ai.krisp.krispMac",
            "pacat",
            "com.readdle.SparkDesktop",
            "",
        ] {
            assert!(!makes_calls(program), "{program}");
        }
    }
}
