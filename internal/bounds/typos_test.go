package bounds

import "testing"

func TestTyposAreNotTheNamesOfASeries(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"aa", "a"}: true, {"eats", "east"}: true, {"EU_West", "eu-west"}: true, {"euwest-1", "eu-west-1"}: true,
		{"eu-nort", "eu-north"}: true, {"eu-nprth", "eu-north"}: true,
		{"a", "b"}: false, {"east", "west"}: false, {"north", "south"}: false, {"eu-1", "eu-2"}: false,
		{"eu-1", "eu-11"}: false, {"eu-12", "eu-21"}: false, {"eu", "eu2"}: false, {"eu-1", "eu-1a"}: false,
		{"zone-a", "zone-b"}: false, {"clustera", "clusterb"}: false, {"apse1", "apne1"}: false,
		{"prod-us", "prod-uk"}: false, {"prod", "prod-b"}: false,
	} {
		for i := range pair {
			got := len(NewNames([]string{pair[i]}).TyposOf(pair[1-i])) > 0
			if got != want {
				t.Errorf("%s is a typo of %s: got %v", pair[1-i], pair[i], got)
			}
		}
	}
}

func TestNearestHasSomethingInCommon(t *testing.T) {
	names := NewNames([]string{"c", "eu", "us", "region"})
	for wrong, want := range map[string]string{"ap": "", "xy": "", "ue": "eu", "usa": "us", "regoin": "region"} {
		if got := names.Nearest(wrong); got != want {
			t.Errorf("%s: got %q, want %q", wrong, got, want)
		}
	}
}
