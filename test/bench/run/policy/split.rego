# Webster's method with floors and capacities. It does less than balanced: no
# validation, pins, percentages, tiers or warnings, and the last tie-break is by name.
package split

spare := input.replicas - sum([t.min | some t in input.targets])

# Each replica that a target could hold above its floor: best quotient first, then running before new.
bids := sort([[((2 * held) + 1) / weight, held >= current, t.name] |
	some t in input.targets
	weight := to_number(object.get(t, "weight", 1))
	current := object.get(t, "current", 0)
	least := object.get(t, "min", 0)
	most := min([object.get(t, "capacity", input.replicas), least + spare])
	most > least
	some held in numbers.range(least, most - 1)
])

won := array.slice(bids, 0, spare)

targets := [{"name": t.name, "replicas": n, "delta": n - object.get(t, "current", 0)} |
	some t in input.targets
	name := t.name
	n := object.get(t, "min", 0) + count([1 | won[_][2] == name])
]

gains := sum([t.delta | some t in targets; t.delta > 0])

losses := abs(sum([t.delta | some t in targets; t.delta < 0]))

decision := {
	"strategy": "balanced",
	"targets": targets,
	"unplaced": spare - count(won),
	"moves": min([gains, losses]),
}
