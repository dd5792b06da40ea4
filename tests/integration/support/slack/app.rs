//! What Slack keeps for an app across workspaces: tokens, OAuth codes, trigger ids and response
//! URLs.

use std::collections::HashMap;

use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::socket::Tickets;
use super::workspace::{Workspace, read_message};
use super::{HOME_TEAM, Slack, refuse};
use crate::support::SECRET;
use crate::support::endpoint::Refusal;
use crate::support::http::{Reply, Request};
use crate::support::inbox::Message;

pub const CLIENT_ID: &str = "1234.5678";
const RESPONSE_URL_USES: usize = 5;
const TAKES_NO_JSON: [&str; 2] = ["users.info", "oauth.v2.access"];
const SCOPES: [(&str, &str); 4] = [
    ("chat.postMessage", "chat:write"),
    ("chat.update", "chat:write"),
    ("chat.postEphemeral", "chat:write"),
    ("users.info", "users:read"),
];

#[derive(Default)]
pub struct App {
    pub workspaces: HashMap<String, Workspace>,
    pub tickets: Option<Tickets>,
    /// What was posted to each response URL, by its path.
    pub responses: HashMap<String, Vec<Message>>,
    /// Unused trigger ids, with their team and user. They do not expire, since tests assert nothing
    /// about speed.
    triggers: HashMap<String, (String, String)>,
    grants: HashMap<String, Grant>,
    serial: usize,
}

struct Grant {
    team: String,
    scope: String,
    redirect_uri: Option<String>,
}

impl App {
    pub fn workspace(&mut self, team: &str) -> &mut Workspace {
        self.workspaces
            .entry(team.to_owned())
            .or_insert_with(Workspace::new)
    }

    pub fn new_id(&mut self, prefix: &str) -> String {
        self.serial += 1;
        format!("{prefix}{:04}", self.serial)
    }

    pub fn new_trigger(&mut self, team: &str, user: &str) -> String {
        let id = self.new_id("1800.");
        self.triggers
            .insert(id.clone(), (team.to_owned(), user.to_owned()));
        id
    }

    pub fn new_response_path(&mut self) -> String {
        let path = format!("{}/{SECRET}", self.new_id("/commands/"));
        self.responses.insert(path.clone(), Vec::new());
        path
    }

    pub fn allow(&mut self, team: &str, url: &str) -> String {
        let mut asked: HashMap<String, String> = Url::parse(url)
            .unwrap()
            .query_pairs()
            .into_owned()
            .collect();
        assert_eq!(asked["client_id"], CLIENT_ID);
        let code = self.new_id(&format!("code-{SECRET}-"));
        let scope = asked["scope"].clone();
        let redirect_uri = asked.remove("redirect_uri");
        self.grants.insert(
            code.clone(),
            Grant {
                team: team.to_owned(),
                scope,
                redirect_uri,
            },
        );
        form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("code", &code), ("state", &asked["state"])])
            .finish()
    }

    pub fn answer(&mut self, request: &Request) -> Result<Reply, Refusal> {
        let Some(method) = request.path.strip_prefix("/api/") else {
            return self.respond(request);
        };
        let arguments =
            arguments(method, request).map_err(|why| refuse("invalid_arguments", &why))?;
        let token = request
            .header("authorization")
            .and_then(|header| header.strip_prefix("Bearer "));
        let mut answer = match (method, token) {
            ("oauth.v2.access", _) => self.exchange(&arguments)?,
            (_, None) => return Err(refuse("not_authed", "no token")),
            ("apps.connections.open", Some(token)) => match &self.tickets {
                Some(tickets) if token == Slack::app_token() => json!({"url": tickets.issue()}),
                _ => {
                    return Err(refuse(
                        "invalid_auth",
                        "not the app's token, or Socket Mode is off",
                    ));
                }
            },
            (_, Some(token)) => self.call_as_bot(method, token, &arguments)?,
        };
        answer["ok"] = answer.get("error").is_none().into();
        Ok(Reply::status(200).json(&answer))
    }

    /// An `error` in the answer is one that a correct client can meet. A refusal is the client's
    /// own fault.
    fn call_as_bot(
        &mut self,
        method: &str,
        token: &str,
        arguments: &Value,
    ) -> Result<Value, Refusal> {
        let owner = self
            .workspaces
            .iter_mut()
            .find(|(_, workspace)| workspace.token.as_deref() == Some(token));
        let (team, workspace) = owner.ok_or_else(|| refuse("invalid_auth", "not a bot's token"))?;
        if let Some(code) = workspace.refusal {
            return Ok(json!({"error": code}));
        }
        if let Some((_, needed)) = SCOPES.iter().find(|(name, _)| *name == method)
            && workspace
                .scope
                .as_ref()
                .is_some_and(|granted| !granted.split(',').any(|scope| scope == *needed))
        {
            return Err(refuse("missing_scope", needed));
        }
        match method {
            "auth.test" => Ok(json!({
                "team_id": team, "team": "Acme", "user_id": "UBOT", "url": "https://acme.example/",
            })),
            "chat.postMessage" => workspace.post_message(arguments),
            "chat.postEphemeral" => workspace.post_ephemeral(arguments),
            "chat.update" => workspace.update(arguments),
            "users.info" => workspace.user_info(arguments),
            "views.open" => {
                let trigger_id = arguments["trigger_id"].as_str().unwrap_or_default();
                match self.triggers.remove(trigger_id) {
                    Some((issued_to, user)) if issued_to == *team => {
                        workspace.open_view(&user, arguments)
                    }
                    _ => Err(refuse(
                        "invalid_trigger_id",
                        "unknown, used, or another workspace's",
                    )),
                }
            }
            "views.update" => workspace.update_view(arguments),
            "views.publish" => workspace.publish_view(arguments),
            _ => Err(refuse("unknown_method", method)),
        }
    }

    fn exchange(&mut self, arguments: &Value) -> Result<Value, Refusal> {
        if arguments["client_id"] != CLIENT_ID
            || arguments["client_secret"] != Slack::client_secret()
        {
            return Err(refuse("bad_client_secret", "not the app's credentials"));
        }
        let Some(grant) = self
            .grants
            .remove(arguments["code"].as_str().unwrap_or_default())
        else {
            return Ok(json!({"error": "invalid_code"}));
        };
        if arguments["redirect_uri"].as_str() != grant.redirect_uri.as_deref() {
            return Err(refuse(
                "bad_redirect_uri",
                "not the one that the person was sent to",
            ));
        }
        // Installing where the app already is leaves its token good.
        let token = if grant.team == HOME_TEAM {
            Slack::bot_token()
        } else {
            self.new_id(&format!("xoxb-{SECRET}-"))
        };
        let workspace = self.workspace(&grant.team);
        workspace.token = Some(token.clone());
        workspace.scope = Some(grant.scope.clone());
        workspace.refusal = None;
        let enterprise = workspace.organisation.as_ref().map(|id| json!({"id": id}));
        Ok(json!({
            "access_token": token, "token_type": "bot", "scope": grant.scope,
            "bot_user_id": "UBOT", "app_id": "A0001", "authed_user": {"id": "UADMIN"},
            "team": {"id": grant.team, "name": "Acme"}, "enterprise": enterprise,
        }))
    }

    fn respond(&mut self, request: &Request) -> Result<Reply, Refusal> {
        let uses = self
            .responses
            .get_mut(&request.path)
            .ok_or_else(|| refuse("unknown_method", &request.path))?;
        if request.header("authorization").is_some() {
            return Err(refuse("invalid_arguments", "a response URL needs no token"));
        }
        if uses.len() == RESPONSE_URL_USES {
            return Err(refuse("used_url", "a response URL works five times"));
        }
        let payload = request
            .json()
            .map_err(|why| refuse("invalid_payload", &why))?;
        uses.push(read_message(&payload)?);
        Ok(Reply::status(200).text("ok"))
    }
}

/// Every method takes a form, in which structured arguments are JSON text. Only some take JSON.
fn arguments(method: &str, request: &Request) -> Result<Value, String> {
    let is_form = request
        .header("content-type")
        .is_some_and(|kind| kind.starts_with("application/x-www-form-urlencoded"));
    if !is_form && !request.body.is_empty() {
        return if TAKES_NO_JSON.contains(&method) {
            Err(format!("{method} takes only a form"))
        } else {
            request.json()
        };
    }
    let mut arguments = json!({});
    for (name, value) in form_urlencoded::parse(&request.body)
        .chain(form_urlencoded::parse(request.query.as_bytes()))
    {
        arguments[&*name] = match &*name {
            "blocks" | "metadata" | "view" => {
                serde_json::from_str(&value).map_err(|error| format!("{name}: {error}"))?
            }
            _ => json!(value),
        };
    }
    Ok(arguments)
}
