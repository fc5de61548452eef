-- Text is compared byte by byte, as Go does, whatever the database's locale.

-- The latest answer of each key. No index has the stamp, so a repeated answer changes no index.
CREATE TABLE umpire_state_answers (
    digest      bigint  NOT NULL,
    nanos       bigint  NOT NULL GENERATED ALWAYS AS (('x' || encode(substr(stamp, 1, 8), 'hex'))::bit(64)::bigint) STORED,
    unknown     boolean NOT NULL,
    -- Whether the last write changed the digest. It tells that writer to replace the answer's content.
    is_new      boolean NOT NULL DEFAULT true,
    stamp       bytea   NOT NULL CHECK (octet_length(stamp) = 12),
    decision_id bytea   NOT NULL CHECK (octet_length(decision_id) IN (0, 12)),
    subject     text    COLLATE "C",
    kind        text    COLLATE "C",
    cluster     text    COLLATE "C",
    actions     text[]  COLLATE "C" NOT NULL,
    warnings    text[]  COLLATE "C" NOT NULL DEFAULT '{}',
    -- The reason of a refusal, whose kind is 'refused KIND', or the subject that made a departure.
    cause       text    COLLATE "C" NOT NULL DEFAULT '',
    PRIMARY KEY (subject, kind, cluster)
) WITH (fillfactor = 80);
CREATE INDEX umpire_state_answers_cluster ON umpire_state_answers (cluster) WHERE cluster <> '';
CREATE INDEX umpire_state_answers_unknown ON umpire_state_answers (kind) WHERE unknown;
CREATE INDEX umpire_state_answers_warned ON umpire_state_answers (kind) WHERE warnings <> '{}';
CREATE INDEX umpire_state_answers_refused ON umpire_state_answers (kind) WHERE kind LIKE 'refused %';

-- The content of the answers whose cluster is ''. Only a transaction that has locked the answer changes it.
CREATE TABLE umpire_state_places (
    replicas integer NOT NULL,
    subject  text    COLLATE "C",
    kind     text    COLLATE "C",
    workload text    COLLATE "C",
    cluster  text    COLLATE "C",
    PRIMARY KEY (subject, kind, workload, cluster)
);
CREATE INDEX umpire_state_places_cluster ON umpire_state_places (cluster, subject, kind, workload);
CREATE INDEX umpire_state_places_kind ON umpire_state_places (kind, subject, workload, cluster);

CREATE TABLE umpire_state_waiting (
    replicas  integer NOT NULL,
    subject   text    COLLATE "C",
    kind      text    COLLATE "C",
    workload  text    COLLATE "C",
    waits_for text[]  COLLATE "C" NOT NULL,
    PRIMARY KEY (subject, kind, workload)
);

-- used and free map each resource to a Kubernetes quantity. numbers maps it to {"used": N, "free": N}.
CREATE TABLE umpire_state_uses (
    subject text  COLLATE "C",
    kind    text  COLLATE "C",
    cluster text  COLLATE "C",
    used    jsonb NOT NULL,
    free    jsonb NOT NULL,
    numbers jsonb NOT NULL,
    PRIMARY KEY (subject, kind, cluster)
);
CREATE INDEX umpire_state_uses_cluster ON umpire_state_uses (cluster);

-- The answers of a subject up to this stamp are ignored. A kind or a cluster of '' stands for all.
CREATE TABLE umpire_state_forgotten (
    subject text  COLLATE "C",
    kind    text  COLLATE "C",
    cluster text  COLLATE "C",
    stamp   bytea NOT NULL,
    PRIMARY KEY (subject, kind, cluster)
);

-- The records of servers that do not write the state. The foreign key bounds it if no server reads it.
CREATE TABLE umpire_state_backlog (
    id bytea PRIMARY KEY REFERENCES umpire_decisions ON DELETE CASCADE
);

-- It runs as its owner, so that the role of an older server needs no new privilege.
CREATE FUNCTION umpire_state_add_to_backlog() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('INSERT INTO %I.umpire_state_backlog SELECT id FROM added ON CONFLICT DO NOTHING', TG_TABLE_SCHEMA);
    RETURN NULL;
END $$;
REVOKE ALL ON FUNCTION umpire_state_add_to_backlog() FROM PUBLIC;

CREATE TRIGGER umpire_state_backlog AFTER INSERT ON umpire_decisions REFERENCING NEW TABLE AS added
FOR EACH STATEMENT WHEN (current_setting('umpire.writes_state', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION umpire_state_add_to_backlog();

-- The records up to this id are unread. It has no row once they are all read.
-- Writers wait for this transaction, so each record is either at or below this id, or reaches the trigger.
CREATE TABLE umpire_state_backfill (
    id bytea PRIMARY KEY
);
INSERT INTO umpire_state_backfill SELECT id FROM umpire_decisions ORDER BY id DESC LIMIT 1;

-- The views below, other than this one, are documented. A later version may only add columns to them.
CREATE VIEW umpire_state_latest AS
SELECT subject, kind, cluster, actions, warnings, cause, stamp,
    timestamptz 'epoch' + nanos / 1000 * interval '1 microsecond' AS time,
    nullif(encode(decision_id, 'hex'), '') AS decision_id
FROM umpire_state_answers;

CREATE VIEW umpire_placements AS
SELECT CASE p.workload WHEN '' THEN p.subject ELSE p.subject || '/' || p.workload END AS subject,
    p.kind, p.cluster, nullif(p.replicas, 0) AS replicas, a.time, a.decision_id,
    p.subject AS decision_subject, p.workload
FROM umpire_state_places AS p JOIN umpire_state_latest AS a USING (subject, kind) WHERE a.cluster = '';

CREATE VIEW umpire_waiting AS
SELECT CASE w.workload WHEN '' THEN w.subject ELSE w.subject || '/' || w.workload END AS subject,
    w.kind, w.replicas, w.waits_for, a.time, a.decision_id, w.subject AS decision_subject, w.workload
FROM umpire_state_waiting AS w JOIN umpire_state_latest AS a USING (subject, kind) WHERE a.cluster = '';

CREATE VIEW umpire_uses AS
SELECT u.cluster, u.subject, n.key COLLATE "C" AS resource,
    (n.value -> 'used')::double precision AS used, (n.value -> 'free')::double precision AS free, a.time, a.decision_id
FROM umpire_state_uses AS u JOIN umpire_state_latest AS a USING (subject, kind), jsonb_each(u.numbers) AS n
WHERE a.cluster = '';

CREATE VIEW umpire_actions AS
SELECT DISTINCT ON (cluster, action) cluster, action, subject, time, decision_id
FROM umpire_state_latest, unnest(actions) AS action WHERE cluster <> '' ORDER BY cluster, action, stamp DESC, subject DESC;

CREATE VIEW umpire_refused AS
SELECT r.subject, replace(r.kind, 'refused ', '') AS kind, r.cause AS reason, r.time, r.decision_id,
    a.time AS last_answer_time
FROM umpire_state_latest AS r
LEFT JOIN umpire_state_latest AS a ON a.subject = r.subject AND a.kind = replace(r.kind, 'refused ', '') AND a.cluster = ''
WHERE r.kind LIKE 'refused %' AND r.stamp > coalesce(a.stamp, '');

CREATE VIEW umpire_warnings AS
SELECT DISTINCT ON (code, subject) code, subject, kind, time, decision_id
FROM umpire_state_latest, unnest(warnings) AS code WHERE warnings <> '{}' ORDER BY code, subject, stamp DESC;

CREATE VIEW umpire_clusters AS
SELECT cluster, sum(subjects)::bigint AS subjects, sum(replicas)::bigint AS replicas, sum(schedules)::bigint AS schedules,
    ARRAY(SELECT action FROM umpire_actions AS a WHERE a.cluster = parts.cluster ORDER BY action) AS actions,
    max(time) AS time
FROM (
    SELECT cluster, count(*) FILTER (WHERE workload <> '') + count(DISTINCT decision_subject) FILTER (WHERE workload = ''),
        coalesce(sum(replicas), 0), 0, max(time)
    FROM umpire_placements GROUP BY cluster
    UNION ALL
    SELECT u.cluster, 0, 0, 1, a.time
    FROM umpire_state_uses AS u JOIN umpire_state_latest AS a USING (subject, kind) WHERE a.cluster = ''
    UNION ALL
    SELECT cluster, 0, 0, 0, time FROM umpire_state_latest WHERE cluster <> ''
) AS parts (cluster, subjects, replicas, schedules, time)
GROUP BY cluster;

CREATE VIEW umpire_gaps AS
SELECT (SELECT count(*) FROM umpire_state_answers WHERE unknown) AS unknown,
    EXISTS (SELECT FROM umpire_state_backfill) OR EXISTS (SELECT FROM umpire_state_backlog) AS catching_up;
