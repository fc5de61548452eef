package admit

import (
	"math"
	"slices"
)

// The parts that the policies share.
var (
	expressions = optional("matchExpressions", listOf(object(
		required("key", text), required("operator", text), optional("values", texts),
	)))
	labelSelector = optional("labelSelector", object(optional("matchLabels", textMap), expressions))

	resourceSelectors = listOf(object(
		required("apiVersion", text), required("kind", text), optional("namespace", text), optional("name", text),
		labelSelector,
	))

	affinityMembers = []member{
		labelSelector, optional("fieldSelector", object(expressions)),
		optional("clusterNames", texts), optional("exclude", texts),
	}
	affinity = object(affinityMembers...)
)

// PropagationPolicy and ClusterPropagationPolicy.
var (
	propagationSchema = object(
		required("resourceSelectors", resourceSelectors.notEmpty()),
		optional("placement", placement),
		optional("priority", anyInt32),
		defaulted("preemption", oneOf(preemptAlways, "Never"), "Never"),
		optional("propagateDeps", boolean),
		optional("association", boolean),
		optional("dependentOverrides", texts),
		defaulted("schedulerName", text, "default-scheduler"),
		optional("failover", failover),
		optional("conflictResolution", oneOf("Abort", "Overwrite")),
		optional("activationPreference", oneOf("Lazy")),
		optional("suspension", object(
			optional("dispatching", boolean),
			optional("dispatchingOnClusters", object(optional("clusterNames", texts))),
		)),
		optional("preserveResourcesOnDeletion", boolean),
		optional("schedulePriority", object(
			required("priorityClassSource", oneOf("KubePriorityClass")), required("priorityClassName", text),
		)),
	)

	// placement leaves its enumerations to NewScheduler.
	placement = object(
		optional("clusterAffinity", affinity),
		optional("clusterAffinities", listOf(namedAffinity(optional("overflowAffinities", listOf(namedAffinity()))))),
		optional("clusterTolerations", listOf(object(
			optional("key", text), optional("operator", text), optional("value", text), optional("effect", text),
			optional("tolerationSeconds", anyInt64),
		))),
		optional("spreadConstraints", listOf(object(
			optional("spreadByField", text), optional("spreadByLabel", text),
			optional("minGroups", anyInt64), optional("maxGroups", anyInt64),
		))),
		optional("replicaScheduling", object(
			defaulted("replicaSchedulingType", text, "Divided"),
			optional("replicaDivisionPreference", text),
			optional("weightPreference", object(
				optional("staticWeightList", listOf(object(
					required("targetCluster", affinity), required("weight", integer(1, math.MaxInt64)),
				))),
				optional("dynamicWeight", text),
			)),
		)),
		optional("workloadAffinity", object(optional("affinity", workloadGroup), optional("antiAffinity", workloadGroup))),
	)
	workloadGroup = object(required("groupByLabelKey", text))

	failover = object(
		optional("application", object(
			required("decisionConditions", object(optional("tolerationSeconds", integer(0, math.MaxInt32)))),
			defaulted("purgeMode", oneOf("Directly", gracefully, "Never"), gracefully),
			optional("gracePeriodSeconds", integer(1, math.MaxInt32)),
			statePreservation,
		)),
		optional("cluster", object(defaulted("purgeMode", oneOf("Directly", gracefully), gracefully), statePreservation)),
	)
	statePreservation = optional("statePreservation", object(
		required("rules", listOf(object(required("aliasLabelName", text), required("jsonPath", text)))),
	))
)

func namedAffinity(more ...member) *schema {
	const maxNameLength = 32
	name := required("affinityName", textUpTo(maxNameLength).notEmpty())
	return object(slices.Concat([]member{name}, affinityMembers, more)...)
}

// OverridePolicy and ClusterOverridePolicy.
var (
	overrideSchema = object(
		optional("resourceSelectors", resourceSelectors),
		optional("overrideRules", listOf(object(optional("targetCluster", affinity), required("overriders", overriders)))),
		optional("targetCluster", affinity),
		optional("overriders", overriders),
	)

	overriders = object(
		optional("imageOverrider", listOf(object(
			optional("predicate", object(required("path", text))),
			required("component", oneOf("Registry", "Repository", "Tag")), operator, optional("value", text),
		))),
		optional("commandOverrider", wordOverriders),
		optional("argsOverrider", wordOverriders),
		optional("labelsOverrider", metadataOverriders),
		optional("annotationsOverrider", metadataOverriders),
		optional("fieldOverrider", listOf(object(
			required("fieldPath", text), optional("json", patches("subPath")), optional("yaml", patches("subPath")),
		))),
		optional("plaintext", patches("path")),
	)
	operator       = required("operator", oneOf("add", remove, "replace"))
	wordOverriders = listOf(object(
		required("containerName", text), required("operator", oneOf("add", remove)), optional("value", texts),
	))
	metadataOverriders = listOf(object(operator, required("value", textMap)))
)

func patches(pathField string) *schema {
	return listOf(object(required(pathField, text), operator, optional("value", anyValue)))
}

var remedySchema = object(
	optional("clusterAffinity", object(optional("clusterNames", texts))),
	optional("decisionMatches", listOf(object(optional("clusterConditionMatch", object(
		required("conditionType", text), required("operator", oneOf("Equal", "NotEqual")), required("conditionStatus", text),
	))))),
	optional("actions", texts),
)
