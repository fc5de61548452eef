-- A database as version 1 left it. Every later version must open it, so never edit this file.
CREATE TABLE umpire_migrations (version integer PRIMARY KEY CHECK (version > 0), applied timestamptz NOT NULL DEFAULT now());
CREATE TABLE umpire_decisions (
    xid        xid8    NOT NULL DEFAULT pg_current_xact_id(),
    duration   bigint  NOT NULL,
    answer     bigint  NOT NULL,
    code       integer NOT NULL,
    masked     boolean NOT NULL,
    incomplete boolean NOT NULL,
    id         bytea   PRIMARY KEY CHECK (octet_length(id) = 12),
    kind       text    COLLATE "C" NOT NULL,
    subject    text    COLLATE "C" NOT NULL,
    caller     text    COLLATE "C" NOT NULL,
    version    text    COLLATE "C" NOT NULL,
    outcome    text    COLLATE "C" NOT NULL,
    clusters   text[]  COLLATE "C" NOT NULL,
    warnings   text[]  COLLATE "C" NOT NULL,
    request    bytea,
    reply      bytea,
    error      bytea
);
CREATE INDEX umpire_decisions_subject ON umpire_decisions (subject, id);
CREATE INDEX umpire_decisions_kind ON umpire_decisions (kind, id);
CREATE INDEX umpire_decisions_caller ON umpire_decisions (caller, id);
CREATE INDEX umpire_decisions_outcome ON umpire_decisions (outcome, id);
CREATE INDEX umpire_decisions_xid ON umpire_decisions (xid);

CREATE TABLE umpire_tags (
    tag text COLLATE "C",
    id  bytea,
    PRIMARY KEY (tag, id)
);

INSERT INTO umpire_migrations (version) VALUES (1);
INSERT INTO umpire_decisions (id, kind, subject, caller, version, outcome, duration, code, masked, incomplete, clusters, warnings, answer, request, reply, error)
VALUES ('\x18867251edfa000000000007', 'split', 'shop/web', 'curl', 'v0.1.0', 'changed', 1500, 0, true, false, '{east,west}', '{UNPLACED}', -42, '\x0a01', '\x0802', NULL);
INSERT INTO umpire_tags VALUES ('c:east', '\x18867251edfa000000000007'), ('c:west', '\x18867251edfa000000000007'), ('w:UNPLACED', '\x18867251edfa000000000007');
