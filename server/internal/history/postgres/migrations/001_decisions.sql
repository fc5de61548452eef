-- Text is compared byte by byte, as Go does, whatever the database's locale.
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

-- The index of clusters ('c:NAME') and warnings ('w:CODE'). Unlike a GIN index it gives the newest first.
CREATE TABLE umpire_tags (
    tag text COLLATE "C",
    id  bytea,
    PRIMARY KEY (tag, id)
);
