package cassettes_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/steptwo/steptwo/cassettes"
)

func ExampleRecorder() {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "Hello Ada, your key is %s", r.FormValue("key"))
	}))
	defer upstream.Close()
	folder, _ := os.MkdirTemp("", "cassettes")
	defer os.RemoveAll(folder)

	recorder := &cassettes.Recorder{
		Path:       filepath.Join(folder, "hello.yaml"),
		Redactions: []cassettes.Redaction{{Text: "Ada", With: "NAME"}},
	}
	res, err := (&http.Client{Transport: recorder}).Get(upstream.URL + "?key=k3y-0f-the-day")
	if err != nil {
		log.Fatal(err)
	}
	res.Body.Close()
	if err := recorder.Close(); err != nil {
		log.Fatal(err)
	}

	c, err := cassettes.Load(recorder.Path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", c.Interactions[0].Response.Body)
	// Output: Hello NAME, your key is REDACTED
}
