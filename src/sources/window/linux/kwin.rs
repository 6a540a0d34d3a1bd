//! KDE Plasma 5 and 6: a KWin script calls us at each change. Idle time comes from the display underneath.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::super::Bell;
use super::super::desktop::{Desktop, DesktopView, FrontWindow};
use super::bus::{Interface, Service, is_named};
use super::program;
use crate::sources::Health;

pub const NAME: &str = "org.kde.KWin";
const SCRIPTING: Interface = ("/Scripting", "org.kde.kwin.Scripting");
const SCRIPT: &str = include_str!("../assets/kwin.js");
/// The script reports as soon as it runs, so silence for this long means that it did not.
const START_LIMIT: Duration = Duration::from_secs(20);

pub struct KWin {
    kwin: Service,
    display: Box<dyn Desktop>,
    /// The same for every run on one data folder, so that a script left by a killed daemon is replaced.
    plugin: String,
    file: PathBuf,
    /// When the script was loaded, until its first report.
    silent_since: Option<Instant>,
    window: Option<FrontWindow>,
}

impl KWin {
    pub fn connect(kwin: Service, display: Box<dyn Desktop>, data_dir: &Path) -> Result<Self> {
        let plugin = format!(
            "office-recorder-{:x}",
            twox_hash::XxHash3_64::oneshot(data_dir.as_os_str().as_encoded_bytes())
        );
        let file = std::path::absolute(data_dir.join("kwin.js"))?;
        fs::write(&file, format!("const RECORDER = \"{}\";\n{SCRIPT}", kwin.our_address()))
            .with_context(|| format!("cannot write {}", file.display()))?;
        let this = Self { kwin, display, plugin, file, silent_since: Some(Instant::now()), window: None };
        this.unload()?;
        let id: i32 =
            this.kwin.call(SCRIPTING, "loadScript", &(this.file.to_string_lossy(), &this.plugin))?;
        ensure!(id >= 0, "KWin did not load our script");
        this.kwin.call::<()>(SCRIPTING, "start", &())?;
        Ok(this)
    }

    fn unload(&self) -> Result<bool> {
        self.kwin.call(SCRIPTING, "unloadScript", &self.plugin)
    }
}

impl Desktop for KWin {
    fn look(&mut self) -> Result<DesktopView> {
        if let Some(call) = self.kwin.messages()?.iter().rfind(|call| is_named(call, "Focus")) {
            self.window = program::parse_window(call.body().deserialize::<&str>()?.as_bytes())?;
            self.silent_since = None;
        }
        ensure!(
            self.silent_since.is_none_or(|since| since.elapsed() < START_LIMIT),
            "KWin did not run our script"
        );
        Ok(DesktopView { window: self.window.clone(), ..self.display.look()? })
    }

    fn wait(&mut self, bell: &Bell, timeout: Duration) -> Result<()> {
        self.display.wait(bell, timeout)
    }

    fn health(&self) -> [Health; 2] {
        let [_, presence] = self.display.health();
        let windows = match self.silent_since {
            None => Health::ok("KDE (KWin script)"),
            Some(_) => Health::off("KDE: waiting for KWin to run our script"),
        };
        [windows, presence]
    }
}

impl Drop for KWin {
    fn drop(&mut self) {
        let _ = self.unload();
        let _ = fs::remove_file(&self.file);
    }
}
