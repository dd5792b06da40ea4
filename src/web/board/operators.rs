//! `/operators`: which feed is broken, and how its polls have gone.

use jiff::{SignedDuration, Timestamp};
use linewatch_core::live::TripCondition;
use linewatch_core::polling::{Condition, Health};
use linewatch_core::transit::{Lapse, text};
use maud::{Markup, html};

use super::parts;
use super::view::View;
use crate::config::Config;
use crate::store::OperatorStatus;
use crate::web::Root;

const OPERATORS_A_PAGE: usize = 50;
/// In the plot's own units.
const PLOT_POLL_WIDTH: usize = 4;
const PLOT_HEIGHT: u64 = 32;
const PLOT_POLLS: usize = 20;

pub fn render(
    mut statuses: Vec<OperatorStatus>,
    config: &Config,
    view: &View,
    now: Timestamp,
) -> Markup {
    statuses.sort_by_key(|status| match status.health.condition(now) {
        Condition::Failing | Condition::Unwatched => 0,
        Condition::Stale => 1,
        Condition::Frozen | Condition::NoTimetable => 2,
        Condition::Waiting => 3,
        Condition::Healthy | Condition::NoAlerts => 4,
    });
    let (healthy, feeds) = Health::count_feeds(statuses.iter().map(|it| &it.health), now);
    let path = Root::of(config).link("/operators");
    let (range, pager) = view.paged(&path, statuses.len(), OPERATORS_A_PAGE);
    html! {
        h1 { "Operators" }
        p.summary { (healthy) " of " (text::count(feeds, "feed")) " live." }
        @for status in &statuses[range] { (card(status, config, now)) }
        (pager)
    }
}

fn card(status: &OperatorStatus, config: &Config, now: Timestamp) -> Markup {
    let id = &status.id;
    let own_page = View::of_operator(id).link(&Root::of(config).link("/"));
    let health = &status.health;
    let condition = health.condition(now);
    html! {
        section.card id={ "operator-" (id) } {
            header {
                h2 { a href=(own_page) { (status.name) } }
                (parts::feed_state(health, now))
                code.aside { (id) }
            }
            @if condition != Condition::Healthy {
                p.warning.(parts::colour_class(condition)) {
                    (health.summary("", now)) "."
                }
            }
            @if let Some(lapse) = health.timetable_lapse(now) {
                p.warning.warn { "The timetable " (lapse.describe()) ". " (Lapse::OUTCOME) }
            }
            @if health.trip_condition(now).is_some_and(TripCondition::is_a_fault) {
                p.warning.warn { (health.describe_trip_feeds(now).join(". ")) "." }
            }
            @for (number, feed) in (1..).zip(health.each_feed()) {
                @if !health.feeds.is_empty() {
                    h3.feed { "Feed " (number) " " (parts::feed_state(feed, now)) }
                }
                (polls(feed, health.is_unwatched, now))
            }
            @if let Some(error) = &health.timetable_error {
                div.body.health {
                    dl {
                        div.wide {
                            dt { "Timetable error" }
                            dd { code { (text::shorten(error, 400)) } }
                        }
                    }
                }
            }
            (parts::credit(config.credit(id)))
        }
    }
}

/// How the polls of one feed have gone.
fn polls(health: &Health, is_unwatched: bool, now: Timestamp) -> Markup {
    let ago = |at: Option<Timestamp>| match at {
        Some(at) => format!("{} ago", text::rough(now.duration_since(at))),
        None => "never".to_owned(),
    };
    let last_poll = health
        .recent
        .back()
        .map(|(start, millis, _)| *start + SignedDuration::from_millis(i64::from(*millis)));
    let next = match health.next_poll {
        None => "not scheduled".to_owned(),
        Some(_) if is_unwatched => "not scheduled".to_owned(),
        Some(at) if at > now => format!("in {}", text::rough(at.duration_since(now))),
        Some(at) if now.duration_since(at).as_mins() < 1 => "about now".to_owned(),
        Some(at) => format!("{} overdue", text::rough(now.duration_since(at))),
    };
    html! {
        div.body.health {
            dl {
                div { dt { "Last poll" } dd { (ago(last_poll)) } }
                div { dt { "Last good poll" } dd { (ago(health.last_good_poll)) } }
                div { dt { "Next poll" } dd { (next) } }
                div { dt { "Restarts" } dd { (health.restarts) } }
                @if health.unreadable_entries > 0 {
                    div { dt { "Unreadable alerts" } dd { (health.unreadable_entries) } }
                }
                @if let Some(error) = &health.last_error {
                    div.wide {
                        dt { "Last error" @if health.failures == 0 { ", since mended" } }
                        dd { code { (text::shorten(error, 400)) } }
                    }
                }
            }
            (plot(health))
        }
    }
}

/// A bar for each poll, whose height is the time that it took. A failure fills the whole height,
/// so that it shows without colour.
fn plot(health: &Health) -> Markup {
    let polls: Vec<_> = health.recent.iter().rev().take(PLOT_POLLS).collect();
    let Some(slowest) = polls.iter().map(|(_, millis, _)| u64::from(*millis)).max() else {
        return html! {};
    };
    let failed = polls.iter().filter(|(.., is_good)| !is_good).count();
    let bar = |age: usize, millis: u32, is_good: bool| {
        let scaled = 2 + u64::from(millis) * (PLOT_HEIGHT - 10) / slowest.max(100);
        let height = if is_good { scaled } else { PLOT_HEIGHT };
        let class = if is_good { "good" } else { "bad" };
        let x = PLOT_POLL_WIDTH * (PLOT_POLLS - 1 - age);
        html! {
            rect.(class) x=(x) y=(PLOT_HEIGHT - height) width="3" height=(height) {
                title { (millis) " ms" @if !is_good { ", failed" } }
            }
        }
    };
    let view_box = format!("0 0 {} {PLOT_HEIGHT}", PLOT_POLL_WIDTH * PLOT_POLLS);
    html! {
        figure {
            svg.plot viewBox=(view_box) preserveAspectRatio="none" aria-hidden="true" {
                @for (age, (_, millis, is_good)) in polls.iter().enumerate() {
                    (bar(age, *millis, *is_good))
                }
            }
            figcaption {
                (text::count(polls.len(), "poll")) ", " (failed) " failed, slowest " (slowest) " ms"
            }
        }
    }
}
