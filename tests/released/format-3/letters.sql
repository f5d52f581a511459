PRAGMA journal_mode = wal;
PRAGMA user_version = 3;
BEGIN;
CREATE TABLE kv (queue text not null, key text not null, value blob not null, primary key(queue, key));
CREATE TABLE schedule (id integer not null primary key, queue text not null, data blob not null, timestamp real not null);
CREATE TABLE task (id integer not null primary key, queue text not null, data blob not null, priority real not null default 0.0);
CREATE TABLE counter (queue text not null, key text not null, value integer not null default 0, primary key(queue, key));
CREATE TABLE "ready" ("root" TEXT NOT NULL, "agent" TEXT NOT NULL, "token" TEXT NOT NULL, "note" TEXT NOT NULL, "files" TEXT NOT NULL, "grounds" TEXT NOT NULL, "script_signs" TEXT NOT NULL, "answer" TEXT NOT NULL, "text" TEXT NOT NULL, "topic" TEXT NOT NULL, "updated" REAL NOT NULL, "is_quiet" INTEGER NOT NULL, PRIMARY KEY ("root", "agent"));
CREATE TABLE "brief" ("id" INTEGER NOT NULL PRIMARY KEY, "at" REAL NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "topic" TEXT NOT NULL, "branch" TEXT NOT NULL, "source" TEXT NOT NULL, "text" TEXT NOT NULL);
CREATE TABLE "topic" ("id" TEXT NOT NULL PRIMARY KEY, "branch" TEXT NOT NULL, "started" REAL NOT NULL, "updated" REAL NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "asked" REAL NOT NULL, "ending" TEXT NOT NULL, "resets" REAL NOT NULL, "commit" TEXT NOT NULL, "attended" INTEGER NOT NULL, "closed" TEXT NOT NULL, "closed_at" REAL NOT NULL, "joined" TEXT NOT NULL, "handed_to" TEXT NOT NULL, "handed_at" REAL NOT NULL);
INSERT INTO "topic" (rowid,"id","branch","started","updated","agent","session","asked","ending","resets","commit","attended","closed","closed_at","joined","handed_to","handed_at") VALUES
(1,'6etv','(no git)',1798585910.536357,1798585910.5369558,'claude','99999999-9999-9999-9999-999999999999',1798585910.536357,'answered',0.0,'',1,'',0.0,'','',0.0),
(2,'sve4','(no git)',1798585911.3862855,1798585911.3862855,'','',0.0,'answered',0.0,'',1,'',0.0,'','',0.0);
CREATE TABLE "job" ("id" INTEGER NOT NULL PRIMARY KEY, "key" TEXT NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "event" TEXT NOT NULL, "transcript" TEXT NOT NULL, "size" INTEGER NOT NULL, "root" TEXT NOT NULL, "branch" TEXT NOT NULL, "commit" TEXT NOT NULL, "window" INTEGER NOT NULL, "created" REAL NOT NULL, "state" TEXT NOT NULL DEFAULT 'pending', "read" INTEGER NOT NULL DEFAULT 0, "urgent" INTEGER NOT NULL DEFAULT 0, "attempts" INTEGER NOT NULL DEFAULT 0, "not_before" REAL NOT NULL DEFAULT 0, "error" TEXT NOT NULL DEFAULT '', "run" INTEGER NOT NULL DEFAULT 0);
CREATE TABLE "run" ("id" INTEGER NOT NULL PRIMARY KEY, "summarizer" TEXT NOT NULL, "model" TEXT NOT NULL, "state" TEXT NOT NULL, "started" REAL NOT NULL, "seconds" REAL NOT NULL, "prompt" TEXT NOT NULL, "answer" TEXT NOT NULL, "error" TEXT NOT NULL, "tokens_in" INTEGER NOT NULL, "tokens_out" INTEGER NOT NULL, "cost" REAL NOT NULL, "dropped" TEXT NOT NULL DEFAULT '', "refusal" TEXT NOT NULL DEFAULT '', "fallback" TEXT NOT NULL DEFAULT '');
CREATE TABLE "hold" ("summarizer" TEXT NOT NULL PRIMARY KEY, "until" REAL NOT NULL);
CREATE TABLE "session" ("id" TEXT NOT NULL PRIMARY KEY, "agent" TEXT NOT NULL, "transcript" TEXT NOT NULL, "root" TEXT NOT NULL, "branch" TEXT NOT NULL, "commit" TEXT NOT NULL, "seen" TEXT NOT NULL, "settled" INTEGER NOT NULL, "active" REAL NOT NULL, "cursor" TEXT NOT NULL, "progress" TEXT NOT NULL, "turn" INTEGER NOT NULL, "briefed" REAL NOT NULL, "window" INTEGER NOT NULL, "warned" INTEGER NOT NULL, "checkpoint_at" REAL NOT NULL, "checkpoint_tokens" INTEGER NOT NULL, "topic" TEXT NOT NULL DEFAULT '');
INSERT INTO "session" (rowid,"id","agent","transcript","root","branch","commit","seen","settled","active","cursor","progress","turn","briefed","window","warned","checkpoint_at","checkpoint_tokens","topic") VALUES
(2,'99999999-9999-9999-9999-999999999999','claude','@MACHINE@/home/.claude/projects/@SLUG@-home-letters/99999999-9999-9999-9999-999999999999.jsonl','@MACHINE@/home/letters','(no git)','','2032:1798585910536929584:0',0,1798585912.2361197,'{"offset": 2032, "mark": 586021961, "at": 1798585910.536856, "state": {"attended": true, "parents": ["root"], "queued": [], "background": [], "calls": [], "tasks": {}, "cwd": "@MACHINE@/home/letters", "session": "99999999-9999-9999-9999-999999999999", "busy": false}, "records": 4, "skipped": 0, "unknown": 0, "partial": false, "helpers": {}}','{"turn": 1, "at": 1798585910.5369558, "started": 1798585910.536357, "turn_started": 1798585910.536357, "ending": "answered", "live_turns": [1], "reply": "Done.", "idle": false, "noting": false, "has_goal": true, "todos": [], "tokens": 1000, "window": 0, "size": 1, "taken": [], "parent": "", "model": ""}',1,0.0,0,0,0.0,0,'6etv');
CREATE TABLE "turn" ("id" INTEGER NOT NULL PRIMARY KEY, "key" TEXT NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "number" INTEGER NOT NULL, "branch" TEXT NOT NULL, "commit" TEXT NOT NULL, "at" REAL NOT NULL, "prompt" TEXT NOT NULL, "digest" TEXT NOT NULL, "job" INTEGER, "topic" TEXT NOT NULL DEFAULT '', "ending" TEXT NOT NULL DEFAULT '');
INSERT INTO "turn" (rowid,"id","key","agent","session","number","branch","commit","at","prompt","digest","job","topic","ending") VALUES
(1,1,'6c189050aba5d443','claude','99999999-9999-9999-9999-999999999999',1,'(no git)','',1798585910.536357,'Draft the cover letter','',NULL,'6etv','answered');
CREATE TABLE "item" ("id" TEXT NOT NULL, "kind" TEXT NOT NULL, "text" TEXT NOT NULL, "branch" TEXT NOT NULL, "origin" TEXT NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "turn" INTEGER NOT NULL, "at" REAL NOT NULL, "state" TEXT NOT NULL, "reason" TEXT NOT NULL, "status" TEXT NOT NULL, "context" TEXT NOT NULL, "outcome" TEXT NOT NULL, "current" INTEGER NOT NULL, "runs" INTEGER NOT NULL, "resets" REAL NOT NULL, "section" TEXT NOT NULL, "markdown" TEXT NOT NULL, "topic" TEXT NOT NULL DEFAULT '', "whole" TEXT NOT NULL DEFAULT '', "after" TEXT NOT NULL DEFAULT '', PRIMARY KEY ("id", "branch", "topic"));
INSERT INTO "item" (rowid,"id","kind","text","branch","origin","agent","session","turn","at","state","reason","status","context","outcome","current","runs","resets","section","markdown","topic","whole","after") VALUES
(1,'e7012e3630cb','request','Draft the cover letter','(no git)','user','claude','99999999-9999-9999-9999-999999999999',1,1798585910.5364568,'open','','answered','','Done.',1,1,0.0,'','','6etv','',''),
(2,'0bbf2b4e726d','goal','Draft the cover letter','(no git)','extracted','claude','99999999-9999-9999-9999-999999999999',1,1798585910.5365567,'open','','request','','',0,0,0.0,'','','6etv','',''),
(3,'b40023a67cc1','file','cover.txt','(no git)','extracted','claude','99999999-9999-9999-9999-999999999999',1,1798585910.536805,'open','','','','',0,0,0.0,'','','6etv','',''),
(4,'95d391cd3ab4','reply','Done.','(no git)','extracted','claude','99999999-9999-9999-9999-999999999999',1,1798585910.5369558,'open','','','','',0,0,0.0,'','','6etv','',''),
(5,'d1f1db1181b5','rule','Sign with the full name','','hand edit','claude','',0,1798585910.0001,'open','','','file','',0,0,0.0,'Rules','- Sign with the full name','','',''),
(6,'f7679c67f005','todo','Buy stamps','(no git)','imported','claude','',0,1798585910.0001998,'open','','','file','',0,0,0.0,'To-dos','- Buy stamps','6etv','',''),
(7,'f7679c67f005','todo','Buy stamps','(no git)','imported','','',0,1798585911.3863854,'open','','','file','',0,0,0.0,'Next steps','- Buy stamps','sve4','',''),
(8,'b40023a67cc1','file','cover.txt','(no git)','imported','','',0,1798585911.3864853,'open','','','file','',0,0,0.0,'','','sve4','',''),
(9,'179776bcb527','goal','Work on cover.txt','(no git)','imported','','',0,1798585911.3865852,'open','','','file','',0,0,0.0,'','','sve4','','');
CREATE TABLE "revision" ("id" INTEGER NOT NULL PRIMARY KEY, "revision" TEXT NOT NULL, "branch" TEXT NOT NULL, "at" REAL NOT NULL, "cause" TEXT NOT NULL, "text" TEXT NOT NULL, "sources" TEXT NOT NULL, "open_items" TEXT NOT NULL, "topic" TEXT NOT NULL DEFAULT '');
INSERT INTO "revision" (rowid,"id","revision","branch","at","cause","text","sources","open_items","topic") VALUES
(1,1,'7e8c14b4','(no git)',1798585912.334098,'found HANDOVER.md','---
branch: (no git)
status: active
updated: 2026-12-29T23:11:50Z
agent: claude
topic: 6etv
revision: 7e8c14b4
---

# Handover: Draft the cover letter

Claude Code answered the latest request on Dec 29 at 23:11 UTC.

## Rules

- Sign with the full name (pinned)

## Goal

> Draft the cover letter (Dec 29)

## Where it stands

Claude Code replied:

> Done.

## To-dos

- Buy stamps (imported)

## Files

- Changed, and not in the worktree now: `cover.txt`
','{"Claude Code answered the latest request on Dec 29 at 23:11 UTC.": [], "- Sign with the full name (pinned)": ["d1f1db1181b5"], "> Draft the cover letter (Dec 29)": [], "Claude Code replied:": [], "> Done.": [], "- Buy stamps (imported)": ["f7679c67f005"], "- Changed, and not in the worktree now: `cover.txt`": ["b40023a67cc1"]}','[]','6etv'),
(2,2,'aca6992508ad','(no git)',1798585912.355456,'found no-git.md','---
branch: (no git)
status: active
revision: shared
---

# Handoff: Work on cover.txt

## Restore in 30s

Claude Code finished the latest request.

## Next steps

- Buy stamps

## Touch points

- Changed: `cover.txt`
','{"Claude Code finished the latest request.": [], "- Buy stamps": ["f7679c67f005"], "- Changed: `cover.txt`": ["b40023a67cc1"]}','[]','sve4'),
(3,3,'5005413c','(no git)',1798585912.372533,'rebuild','---
branch: (no git)
status: active
updated: 2026-12-29T23:11:51Z
agent: claude
topic: sve4
revision: 5005413c
---

# Handover: Work on cover.txt

## Rules

- Sign with the full name (pinned)

## To-dos

- Buy stamps (imported)

## Files

- Changed, and not in the worktree now: `cover.txt`

## Other work

- Dec 29, open: Draft the cover letter (`handover show 6etv`)
','{"- Sign with the full name (pinned)": ["d1f1db1181b5"], "- Buy stamps (imported)": ["f7679c67f005"], "- Dec 29, open: Draft the cover letter (`handover show 6etv`)": [], "- Changed, and not in the worktree now: `cover.txt`": ["b40023a67cc1"]}','["179776bcb527", "b40023a67cc1", "f7679c67f005", "d1f1db1181b5"]','sve4');
CREATE TABLE "worktree" ("root" TEXT NOT NULL PRIMARY KEY, "stale" INTEGER NOT NULL, "level" INTEGER NOT NULL, "error" TEXT NOT NULL);
INSERT INTO "worktree" (rowid,"root","stale","level","error") VALUES
(1,'@MACHINE@/home/letters',0,0,'');
CREATE TABLE "note_file" ("path" TEXT NOT NULL PRIMARY KEY, "seen" TEXT NOT NULL, "agent_edit" REAL NOT NULL, "revision" TEXT NOT NULL DEFAULT '');
INSERT INTO "note_file" (rowid,"path","seen","agent_edit","revision") VALUES
(2,'@MACHINE@/home/letters/docs/handoff/no-git.md','ae8d7be39694cf18',0.0,'aca6992508ad'),
(3,'@MACHINE@/home/letters/HANDOVER.md','73fff4b7df0ddcc9',0.0,'5005413c');
CREATE TABLE "audit" ("id" INTEGER NOT NULL PRIMARY KEY, "session" TEXT NOT NULL, "at" REAL NOT NULL, "boundary" TEXT NOT NULL, "judged" INTEGER NOT NULL);
CREATE TABLE unindexed (row integer not null);
INSERT INTO "unindexed" (rowid,"row") VALUES
(1,1),
(2,2),
(3,3),
(4,4),
(5,-1),
(6,5),
(7,6),
(8,7),
(9,8),
(10,9);
CREATE VIRTUAL TABLE passage using fts5(text, joined, tokenize = 'porter unicode61 remove_diacritics 2');
CREATE INDEX schedule_queue_timestamp on schedule (queue, timestamp);
CREATE INDEX task_queue_priority_id on task (queue, priority desc, id);
CREATE INDEX "topic_branch_updated" ON "topic" ("branch", "updated");
CREATE UNIQUE INDEX "job_key" ON "job" ("key");
CREATE INDEX "job_state" ON "job" ("state");
CREATE INDEX "job_session_size" ON "job" ("session", "size");
CREATE INDEX "run_started" ON "run" ("started");
CREATE UNIQUE INDEX "turn_key" ON "turn" ("key");
CREATE INDEX "turn_job" ON "turn" ("job");
CREATE INDEX "turn_topic" ON "turn" ("topic");
CREATE INDEX "turn_session_number" ON "turn" ("session", "number");
CREATE INDEX "turn_branch_at" ON "turn" ("branch", "at");
CREATE INDEX "turn_unsent" ON "turn" ("session") WHERE digest != '';
CREATE INDEX "item_topic_state_branch" ON "item" ("topic", "state", "branch");
CREATE INDEX "item_kind_state" ON "item" ("kind", "state");
CREATE INDEX "revision_revision" ON "revision" ("revision");
CREATE INDEX session_active on session (active, seen);
CREATE TRIGGER item_added after insert on item begin insert into unindexed values (new.rowid); end;
CREATE TRIGGER item_removed after delete on item begin insert into unindexed values (old.rowid); end;
CREATE TRIGGER item_changed after update of text, context, outcome on item begin insert into unindexed values (new.rowid); end;
CREATE TRIGGER turn_added after insert on turn when new.prompt != '' begin insert into unindexed values (-new.id); end;
CREATE TRIGGER turn_removed after delete on turn begin insert into unindexed values (-old.id); end;
CREATE TRIGGER turn_changed after update on turn when new.prompt != old.prompt begin insert into unindexed values (-new.id); end;
CREATE TRIGGER unready_item_insert after insert on item begin delete from ready; end;
CREATE TRIGGER unready_item_update after update on item begin delete from ready; end;
CREATE TRIGGER unready_item_delete after delete on item begin delete from ready; end;
CREATE TRIGGER unready_topic_insert after insert on topic begin delete from ready; end;
CREATE TRIGGER unready_topic_update after update on topic begin delete from ready; end;
CREATE TRIGGER unready_topic_delete after delete on topic begin delete from ready; end;
CREATE TRIGGER unready_worktree_update after update of level on worktree begin delete from ready; end;
COMMIT;
