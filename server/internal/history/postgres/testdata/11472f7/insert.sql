-- The statement with which the release writes records. Never edit this file.
WITH d AS (
	INSERT INTO umpire_decisions (id, kind, subject, caller, version, outcome, duration, code, masked, incomplete,
	clusters, warnings, answer, request, reply, error)
	SELECT id, kind, subject, caller, version, outcome, duration, code, masked, incomplete,
		clusters::text[], warnings::text[], answer, request, reply, error
	FROM unnest($1::bytea[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::bigint[], $8::integer[],
		$9::boolean[], $10::boolean[], $11::text[], $12::text[], $13::bigint[], $14::bytea[], $15::bytea[], $16::bytea[]) AS given (id, kind, subject, caller, version, outcome, duration, code, masked, incomplete,
	clusters, warnings, answer, request, reply, error)
	ON CONFLICT (id) DO NOTHING
	RETURNING id, clusters, warnings
)
INSERT INTO umpire_tags (tag, id) SELECT tag, id FROM d, LATERAL (SELECT 'c:' || unnest(d.clusters) UNION SELECT 'w:' || unnest(d.warnings)) AS tags (tag) ON CONFLICT DO NOTHING
