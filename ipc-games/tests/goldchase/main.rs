//! Real `goldchase` processes, on pseudo-terminals and on pipes.
#![cfg(target_os = "linux")]

mod chat;
mod churn;
mod deaths;
mod game;
mod jobs;
mod maps;
mod play;
mod welcome;
