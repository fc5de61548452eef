# Remedies with cluster names, equality selectors, anyOf and heldFor. It does less
# than umpire: no validation, allOf, other selectors or warnings.
package remedy

now := time.parse_rfc3339_ns(input.now)

decision := {"clusters": [outcome(cluster) | some cluster in input.clusters]}

outcome(cluster) := object.union(result, recheck(pending)) if {
	due := [[remedy, wait(remedy, cluster)] | some remedy in input.remedies; covers(remedy, cluster)]
	matched := [remedy | some [remedy, 0] in due]
	pending := [ns | some [_, ns] in due; ns > 0]
	actions := {action | some remedy in matched; some action in remedy.actions}
	current := {action | some action in cluster.currentActions}
	result := {
		"name": cluster.name,
		"actions": actions,
		"added": actions - current,
		"removed": current - actions,
		"matchedRemedies": [remedy.name | some remedy in matched],
	}
}

recheck(pending) := {"recheckAfter": sprintf("%vs", [min(pending) / 1000000000])} if {
	count(pending) > 0
} else := {}

covers(remedy, _) if not remedy.clusterAffinity

covers(remedy, cluster) if cluster.name in remedy.clusterAffinity.clusterNames

covers(remedy, cluster) if {
	terms := split(remedy.clusterAffinity.labelSelector, ",")
	every term in terms {
		[key, value] := split(term, "=")
		cluster.labels[key] == value
	}
}

# The nanoseconds until the remedy applies; undefined if time alone will not make it.
wait(remedy, cluster) := 0 if {
	not remedy.decisionMatches
} else := min([remaining(match, condition) |
	some match in remedy.decisionMatches.anyOf
	some condition in cluster.conditions
	condition.type == match.conditionType
	holds(match, condition)
])

holds(match, condition) if {
	match.operator == "Equal"
	condition.status == match.conditionStatus
}

holds(match, condition) if {
	match.operator == "NotEqual"
	condition.status != match.conditionStatus
}

remaining(match, condition) := 0 if {
	not match.heldFor
} else := max([0, (time.parse_rfc3339_ns(condition.lastTransitionTime) + time.parse_duration_ns(match.heldFor)) - now])
