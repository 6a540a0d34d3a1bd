//! What a window's title says by today's rules. Reading a title is slow, but titles repeat, so the answers are kept.

use foldhash::HashMap;

use crate::project::{Claims, Projects, is_workbench};

pub struct Titles {
    projects: Projects,
    claims: Claims,
    programs: HashMap<String, Program>,
}

struct Program {
    is_workbench: bool,
    /// The project that each of its titles names outright.
    titles: HashMap<String, Option<String>>,
}

pub struct Reading {
    pub project: Option<String>,
    pub is_workbench: bool,
}

impl Titles {
    pub fn new(projects: Projects) -> Self {
        Self { projects, claims: Claims::default(), programs: HashMap::default() }
    }

    pub fn projects(&self) -> &Projects {
        &self.projects
    }

    pub fn read(&mut self, title: &str, process: &str) -> Reading {
        let new_program = || Program { is_workbench: is_workbench(process), titles: HashMap::default() };
        let program = self.programs.entry(process.to_owned()).or_insert_with(new_program);
        let project = program.titles.get(title).cloned().unwrap_or_else(|| {
            let named = self.claims.of_title(&mut self.projects, title, process).map(|claim| claim.project);
            program.titles.insert(title.to_owned(), named.clone());
            named
        });
        Reading { project, is_workbench: program.is_workbench }
    }
}
