package scenarios_test

import (
	"fmt"

	"github.com/steptwo/steptwo/scenarios"
)

func ExampleParse() {
	s, err := scenarios.Parse("weather.yaml", []byte(`
turns:
  - calls: [{name: get_weather, arguments: {city: Paris, days: 3}}]
  - text: Mild.
`))
	fmt.Println(s.Name, s.Turns[0].Calls[0].Arguments, err)

	_, err = scenarios.Parse("weather.yaml", []byte("turns:\n  - txet: Mild."))
	fmt.Println(err)
	// Output:
	// weather {"city":"Paris","days":3} <nil>
	// weather.yaml:2:5: a turn has no key "txet"; did you mean "text"?
}

func ExampleMarshal() {
	data, _ := scenarios.Marshal(scenarios.Scenario{Name: "weather", Turns: []scenarios.Turn{
		{Calls: []scenarios.Call{{Name: "get_weather", Arguments: `{"city":"Paris"}`}}},
		{Text: "Mild."},
	}})
	fmt.Print(string(data))
	// Output:
	// name: weather
	// turns:
	//   - calls:
	//       - name: get_weather
	//         arguments:
	//           city: Paris
	//   - text: Mild.
}

func ExampleNamed() {
	s, _ := scenarios.Named("rate-limit")
	s = s.For("get_weather")
	fmt.Println(s.Turns[0].Error.Status, s.Tools[0].Name)
	// Output: 429 get_weather
}

func ExampleChained() {
	s := scenarios.Chained("search", "fetch", "summarise")
	fmt.Println(len(s.Turns), "turns")
	// Output: 4 turns
}

func ExampleNarrated() {
	first := scenarios.Narrated("get_weather").Turns[0]
	fmt.Println(first.Text != "", len(first.Calls))
	// Output: true 1
}
