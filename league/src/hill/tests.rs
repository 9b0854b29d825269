use std::path::Path;

use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};

use super::*;

const STONE: &str = ";name Stone\nadd #4, 3\nmov 2, @2\njmp -2";
const DUCK: &str = ";name Duck\njmp 0";
const DUD: &str = ";name Dud\ndat 0";

fn keeper(path: &Path) -> Keeper<'_> {
    Keeper {
        path,
        monitor: &(),
        on_notice: &|_| (),
    }
}

fn found(path: &Path, size: usize, per_player: Option<usize>) -> Result<(Hill, RoundRobin)> {
    let rules = Rules::Mars(mars::Rules::preset("nano").unwrap());
    let contest = Contest::new(rules, Rounds::All, Seed::Native(1), 2)?;
    let policy = Policy {
        size,
        per_player,
        ..Policy::default()
    };
    keeper(path).found(Hill::new(&contest, policy)?, Entrants::default())
}

fn submit(path: &Path, source: &str, player: Option<&str>) -> Result<(Hill, Challenge)> {
    keeper(path).submit(|_, hill| hill.submission("w.red".as_ref(), source.into(), player))
}

fn names(path: &Path) -> Vec<String> {
    let members = keeper(path).open().unwrap().1.members;
    let name = |member: &Member| text::decode(member.entrant.warrior_name()).into();
    members.iter().map(name).collect()
}

fn refusal<T>(result: Result<T>) -> Option<Refusal> {
    match result {
        Err(Error::Refused(refusal)) => Some(refusal),
        _ => None,
    }
}

#[test]
fn a_challenge_is_saved_unless_it_is_a_dry_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    found(path, 2, None).unwrap();
    submit(path, DUD, None).unwrap();
    submit(path, DUCK, None).unwrap();

    let (_, trial) = submit(path, &format!(";test\n{STONE}"), None).unwrap();
    assert_eq!((trial.rank, trial.entered), (1, true));
    assert_eq!(names(path), ["Dud", "Duck"]);

    let (_, challenge) = submit(path, STONE, None).unwrap();
    assert_eq!(challenge.pushed_off.unwrap().name, "Dud");
    assert_eq!(names(path), ["Duck", "Stone"]);
}

#[test]
fn each_refusal_has_its_type_and_changes_nothing() {
    use Refusal::*;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    found(path, 5, Some(1)).unwrap();
    submit(path, DUCK, None).unwrap();

    assert!(matches!(
        refusal(found(path, 5, None)),
        Some(AlreadyAHill { .. })
    ));
    assert!(matches!(
        refusal(submit(path, DUCK, Some("ann"))),
        Some(Duplicate { .. })
    ));
    assert!(matches!(
        refusal(submit(path, STONE, None)),
        Some(NeedsPlayer { .. })
    ));
    assert!(matches!(
        refusal(submit(path, ";name Void", None)),
        Some(CannotPlay { .. })
    ));
    assert!(matches!(
        refusal(keeper(path).remove("Stone")),
        Some(NoSuchMember { .. })
    ));
    assert_eq!(names(path), ["Duck"]);
}
