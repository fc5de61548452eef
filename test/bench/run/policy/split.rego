# Webster's method with floors and capacities. It does less than balanced: no
# validation, pins, percentages, tiers or warnings, and a tie goes to the earlier target.
package split

spare := input.replicas - sum([t.min | some t in input.targets])

weights := [to_number(object.get(t, "weight", 1)) | some t in input.targets]

# Quotients are scaled to integers, which OPA compares much faster than fractions.
scale := product(weights)

# Each replica that a target could hold above its floor, as its quotient followed by the target's index.
bids := sort([bid |
	size := count(weights)
	some i, t in input.targets
	step := round(scale / weights[i]) * size
	least := object.get(t, "min", 0)
	most := min([object.get(t, "capacity", input.replicas), least + spare])
	most > least
	some bid in numbers.range_step((((2 * least) + 1) * step) + i, (((2 * most) - 1) * step) + i, 2 * step)
])

won := [i | size := count(weights); some bid in array.slice(bids, 0, spare); i := bid % size]

targets := [{"name": t.name, "replicas": n, "delta": n - object.get(t, "current", 0)} |
	some i, t in input.targets
	n := object.get(t, "min", 0) + count([1 | won[_] == i])
]

gains := sum([t.delta | some t in targets; t.delta > 0])

losses := abs(sum([t.delta | some t in targets; t.delta < 0]))

decision := {
	"strategy": "balanced",
	"targets": targets,
	"unplaced": spare - count(won),
	"moves": min([gains, losses]),
}
