//! Labels and constants, and the values of expressions that use them.

use std::collections::BTreeMap;

use super::expression::{Expression, Operator, Step};
use crate::diagnostic::{Fault, closest};
use crate::limits;
use crate::rvm::names::{self, SYSTEM_CALLS};
use crate::source::Span;

#[derive(Clone, Copy)]
enum Symbol {
    /// The index of the statement that follows it.
    Label(usize),
    /// Its index among the constants.
    Constant(usize),
}

struct Constant {
    value: Expression,
    /// Whether it comes from outside, so that its spans mean nothing in the source.
    is_given: bool,
}

/// The names that a program defines. They hide the system calls'.
#[derive(Default)]
pub(super) struct Symbols {
    names: BTreeMap<String, Symbol>,
    constants: Vec<Constant>,
}

impl Symbols {
    pub fn has(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub fn add_label(&mut self, name: &str, statement: usize) {
        self.names.insert(name.into(), Symbol::Label(statement));
    }

    pub fn add_constant(&mut self, name: &str, value: Expression, is_given: bool) {
        self.names
            .insert(name.into(), Symbol::Constant(self.constants.len()));
        self.constants.push(Constant { value, is_given });
    }

    /// Each label, and the index of its statement.
    pub fn labels(&self) -> impl Iterator<Item = (&str, usize)> {
        self.names
            .iter()
            .filter_map(|(name, symbol)| match *symbol {
                Symbol::Label(statement) => Some((name.as_str(), statement)),
                Symbol::Constant(_) => None,
            })
    }
}

/// What an expression comes to. A label counts from the program's first word.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub number: i64,
    /// The labels that were added, less those that were subtracted. So 1 is a place in the program,
    /// and 0 a distance. It is unknown once a label has met any other operator.
    pub labels: Option<i64>,
}

impl Value {
    fn plain(number: i64) -> Self {
        Self {
            number,
            labels: Some(0),
        }
    }

    fn apply(self, operator: Operator, right: Self) -> Result<Self, Problem<'static>> {
        let left = self.number;
        let shift = u32::try_from(right.number).ok().filter(|&shift| shift < 63);
        let number = match operator {
            Operator::Divide | Operator::Remainder if right.number == 0 => {
                return Err(Problem::DivisionByZero);
            }
            Operator::Or => Some(left | right.number),
            Operator::Xor => Some(left ^ right.number),
            Operator::And => Some(left & right.number),
            Operator::ShiftLeft => left.checked_mul(1 << shift.ok_or(Problem::BadShift)?),
            Operator::ShiftRight => Some(left >> shift.ok_or(Problem::BadShift)?),
            Operator::Add => left.checked_add(right.number),
            Operator::Subtract => left.checked_sub(right.number),
            Operator::Multiply => left.checked_mul(right.number),
            Operator::Divide => left.checked_div(right.number),
            Operator::Remainder => left.checked_rem(right.number),
        };
        let labels = match (operator, self.labels.zip(right.labels)) {
            (Operator::Add, Some((left, right))) => left.checked_add(right),
            (Operator::Subtract, Some((left, right))) => left.checked_sub(right),
            (_, Some((0, 0))) => Some(0),
            _ => None,
        };
        Ok(Self {
            number: number.ok_or(Problem::Overflow)?,
            labels,
        })
    }
}

/// Why an expression has no value. It is cheap, since most are met before the addresses settle.
#[derive(Clone, Copy)]
pub(super) struct Failure<'a> {
    pub span: Span,
    problem: Problem<'a>,
    is_in_given_value: bool,
}

#[derive(Clone, Copy)]
enum Problem<'a> {
    Undefined(&'a str),
    Circular,
    TooDeep,
    DivisionByZero,
    BadShift,
    Overflow,
}

impl<'a> Problem<'a> {
    fn at(self, span: Span) -> Failure<'a> {
        Failure {
            span,
            problem: self,
            is_in_given_value: false,
        }
    }
}

impl Failure<'_> {
    /// A name that `is_target` of a branch is taken for a label.
    pub fn explain(self, symbols: &Symbols, is_target: bool) -> Fault {
        let mut message = match self.problem {
            Problem::Undefined(name) if is_target => format!("the label `{name}` is not defined"),
            Problem::Undefined(name) => format!("`{name}` is not defined"),
            Problem::Circular => "this constant is defined by way of itself".into(),
            Problem::TooDeep => format!(
                "constants nest deeper than the limit of {}",
                limits::NESTING
            ),
            Problem::DivisionByZero => "division by zero".into(),
            Problem::BadShift => "a shift must be by 0 to 62 bits".into(),
            Problem::Overflow => "this overflows 64 bits".into(),
        };
        if self.is_in_given_value {
            message.insert_str(0, "in the value that was given for this: ");
        }
        let fault = Fault::new(self.span, message);
        let Problem::Undefined(name) = self.problem else {
            return fault;
        };
        if names::register_named(name).is_some() {
            return fault.help(format!("the register is written `${name}`"));
        }
        let own = symbols.names.keys().map(String::as_str);
        let calls = || SYSTEM_CALLS.iter().copied();
        let without_prefix =
            calls().find(|call| call.trim_start_matches("SYS_").eq_ignore_ascii_case(name));
        fault.suggest(closest(name, calls().chain(own)).or(without_prefix))
    }
}

#[derive(Clone, Copy)]
enum Progress<'a> {
    Unasked,
    Underway,
    Done(Result<Value, Failure<'a>>),
}

/// Works out expressions, and each constant only once.
pub(super) struct Evaluator<'a> {
    symbols: &'a Symbols,
    /// By statement, and then that of the program's end.
    pub addresses: Vec<usize>,
    constants: Vec<Progress<'a>>,
    depth: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        Self {
            symbols,
            addresses: Vec::new(),
            constants: vec![Progress::Unasked; symbols.constants.len()],
            depth: 0,
        }
    }

    /// Call it once addresses have moved.
    pub fn forget_constants(&mut self) {
        self.constants.fill(Progress::Unasked);
    }

    /// What is wrong with the source's own constants, whether or not it uses them.
    pub fn failures_of_constants(&mut self) -> Vec<Failure<'a>> {
        let constants = self.symbols.constants.iter().enumerate();
        let own = constants.filter(|(_, constant)| !constant.is_given);
        own.filter_map(|(index, constant)| self.constant(index, constant.value.span).err())
            .collect()
    }

    pub fn evaluate(&mut self, expression: &'a Expression) -> Result<Value, Failure<'a>> {
        let mut stack = Vec::new();
        for step in &expression.steps {
            let value = match step {
                Step::Number(number) => Value::plain(*number),
                Step::Name(name, span) => self.name(name, *span)?,
                Step::Address(statement) => self.address(*statement),
                Step::Apply(operator, span) => {
                    let right = stack.pop().expect("an operator follows its operands");
                    let left: Value = stack.pop().expect("an operator follows its operands");
                    left.apply(*operator, right)
                        .map_err(|problem| problem.at(*span))?
                }
            };
            stack.push(value);
        }
        Ok(stack[0])
    }

    fn address(&self, statement: usize) -> Value {
        Value {
            number: self.addresses[statement] as i64,
            labels: Some(1),
        }
    }

    fn name(&mut self, name: &'a str, span: Span) -> Result<Value, Failure<'a>> {
        match self.symbols.names.get(name) {
            Some(&Symbol::Label(statement)) => Ok(self.address(statement)),
            Some(&Symbol::Constant(index)) => self.constant(index, span),
            None => {
                let call = SYSTEM_CALLS.iter().position(|&call| call == name);
                Ok(Value::plain(
                    call.ok_or(Problem::Undefined(name).at(span))? as i64
                ))
            }
        }
    }

    fn constant(&mut self, index: usize, used_at: Span) -> Result<Value, Failure<'a>> {
        let constant = &self.symbols.constants[index];
        let outcome = match self.constants[index] {
            Progress::Done(outcome) => outcome,
            Progress::Underway => return Err(Problem::Circular.at(used_at)),
            Progress::Unasked if self.depth == limits::NESTING => {
                return Err(Problem::TooDeep.at(used_at));
            }
            Progress::Unasked => {
                self.constants[index] = Progress::Underway;
                self.depth += 1;
                let outcome = self.evaluate(&constant.value);
                self.depth -= 1;
                self.constants[index] = Progress::Done(outcome);
                outcome
            }
        };
        match outcome {
            Err(failure) if constant.is_given => Err(Failure {
                span: used_at,
                is_in_given_value: true,
                ..failure
            }),
            _ => outcome,
        }
    }
}
