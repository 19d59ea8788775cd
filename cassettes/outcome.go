package cassettes

import (
	"fmt"
	"net/http"
	"os"
	"path"
)

const noAnswer = "no answer"

// failure says how a response failed, or "" if it did not.
func failure(res *Response) string {
	switch {
	case res.Broken:
		return "a broken response"
	case res.Status >= http.StatusBadRequest:
		return fmt.Sprintf("status %d", res.Status)
	}
	return ""
}

// outcomes says how a recording ends. Each endpoint has its own ending, since a
// success at one does not make up for a failure at another.
type outcomes struct {
	// failed holds the endpoints whose latest exchange failed, and latest the
	// order of that exchange for every endpoint.
	failed map[string]failedExchange
	latest map[string]int
	// last is the order of the last exchange; whole counts those with a whole
	// response, and sound those of them that did not fail.
	last, whole, sound int
}

type failedExchange struct {
	how string
	// action is the method and the path's last segment, which outlast a change of host.
	action string
	// probe is set for a look-up that found nothing, such as a GET of a model that
	// a host does not list. Clients carry on after one.
	probe bool
}

// note records that an exchange failed in some way, or with "" that it did not.
func (o *outcomes) note(order int, in *Interaction, how string) {
	if o.latest == nil {
		o.failed, o.latest = map[string]failedExchange{}, map[string]int{}
	}
	if how != noAnswer && !in.Response.Broken {
		if o.whole++; how == "" {
			o.sound++
		}
	}
	_, _, address, _ := splitURL(in.Request.URL)
	method := in.Request.Method
	endpoint := method + " " + address
	if order < o.latest[endpoint] {
		return
	}
	o.latest[endpoint], o.last = order, max(o.last, order)
	if delete(o.failed, endpoint); how != "" {
		probe := method != http.MethodPost && (in.Response.Status == http.StatusNotFound || in.Response.Status == http.StatusMethodNotAllowed)
		o.failed[endpoint] = failedExchange{how, method + " " + path.Base(address), probe}
	}
}

// failure says how the recording failed, or "" if it did not. old holds the
// outcomes of the cassette that it would replace. A failure that the old one has
// too does not count, since the test expects it, unless this recording ends in
// it after fewer good exchanges.
func (o *outcomes) failure(old *outcomes) (worst string) {
	known := map[failedExchange]bool{}
	for _, f := range old.failed {
		known[f] = true
	}
	for endpoint, f := range o.failed {
		final := o.latest[endpoint] == o.last
		if final && (!known[f] || o.sound < old.sound) || !final && !known[f] && !f.probe {
			worst = max(worst, f.how)
		}
	}
	if worst == "" && o.whole == 0 && (old.whole > 0 || old.latest == nil) {
		return "no complete response"
	}
	return worst
}

// outcomesIn returns those of a saved cassette. One that cannot be read has
// none, and so no failed run replaces it.
func outcomesIn(name string) *outcomes {
	file, err := os.Open(name)
	if err != nil {
		return &outcomes{}
	}
	defer file.Close()
	o, order := &outcomes{}, 0
	info, err := file.Stat()
	if err == nil {
		_, err = Scan(name, file, info.Size(), func(in Interaction) error {
			o.note(order, &in, failure(&in.Response))
			order++
			return nil
		})
	}
	if err != nil {
		return &outcomes{}
	}
	return o
}
