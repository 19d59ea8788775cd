package openairesponses

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// held returns an answer about the conversation that a path names. Tests often
// make an id up, so an unknown one is taken for an empty conversation.
func held(answer func(*api.Call, *api.Object) error) func(*api.Call) error {
	return func(c *api.Call) (err error) {
		c.Use(c.IDs[0], true, func(o *api.Object) {
			if err = notFound("Conversation", c.IDs[0]); !o.Deleted {
				err = answer(c, o)
			}
		})
		return err
	}
}

func createConversation(c *api.Call) error {
	c.IDs = []string{c.NewID("conv_", 48)}
	return held(func(c *api.Call, o *api.Object) error {
		o.Items = itemsOf(c.Body.Get("items"), newItemID(c.Store))
		return describeConversation(c, o)
	})(c)
}

// describeConversation keeps any new metadata, as the object's JSON.
func describeConversation(c *api.Call, o *api.Object) error {
	if metadata := c.Body.Get("metadata"); metadata.Given() {
		o.JSON = strings.Clone(metadata.Raw())
	}
	c.Raw(`{"id":`).Str(c.IDs[0]).Raw(`,"object":"conversation","created_at":`).Int(api.Created).Key("metadata").Raw(cmp.Or(o.JSON, "{}")).Raw("}")
	return nil
}

func deleteConversation(c *api.Call, o *api.Object) error {
	o.Deleted, o.Items = true, nil
	c.Raw(`{"id":`).Str(c.IDs[0]).Raw(`,"object":"conversation.deleted","deleted":true}`)
	return nil
}

func listItems(c *api.Call, o *api.Object) error {
	writePage(c, o.Items)
	return nil
}

func addItems(c *api.Call, o *api.Object) error {
	items := itemsOf(c.Body.Get("items"), newItemID(c.Store))
	if len(items) == 0 {
		return errors.New("the request has no items to add")
	}
	o.Items = append(o.Items, items...)
	writeList(&c.Writer, items, false)
	return nil
}

func getItem(c *api.Call, o *api.Object) error {
	i := findItem(o.Items, c.IDs[1])
	if i < 0 {
		return notFound("Item", c.IDs[1])
	}
	c.Raw(o.Items[i])
	return nil
}

func deleteItem(c *api.Call, o *api.Object) error {
	i := findItem(o.Items, c.IDs[1])
	if i < 0 {
		return notFound("Item", c.IDs[1])
	}
	o.Items = slices.Delete(o.Items, i, i+1)
	return describeConversation(c, o)
}

func idOf(item string) string {
	return api.Inspect(item, func(item jsontree.Node) string { return item.Get("id").Str() })
}

func findItem(items []string, id string) int {
	return slices.IndexFunc(items, func(item string) bool { return strings.Contains(item, id) && idOf(item) == id })
}

// writePage writes the items that a query asks for, by default the newest twenty.
func writePage(c *api.Call, items []string) {
	query := c.URL.Query()
	if items = slices.Clone(items); query.Get("order") != "asc" {
		slices.Reverse(items)
	}
	if after := query.Get("after"); after != "" {
		items = items[findItem(items, after)+1:]
	}
	limit, _ := strconv.Atoi(query.Get("limit"))
	limit = min(cmp.Or(max(limit, 0), 20), len(items))
	writeList(&c.Writer, items[:limit], limit < len(items))
}

func writeList(w *jsontree.Writer, items []string, more bool) {
	var first, last string
	if len(items) > 0 {
		first, last = idOf(items[0]), idOf(items[len(items)-1])
	}
	w.Raw(`{"object":"list","data":[`).Raw(strings.Join(items, ",")).Raw("]")
	w.Key("first_id").StrOrNull(first).Key("has_more").Bool(more).Key("last_id").StrOrNull(last).Raw("}")
}

func newItemID(store *api.Store) func(string) string {
	return func(prefix string) string { return store.NewID(prefix, 48) }
}

// itemsOf returns an input as the provider lists it: each item with an id and a
// type, and each message's content as a list.
func itemsOf(input jsontree.Node, newID func(prefix string) string) (items []string) {
	if input.Kind() == jsontree.String {
		return api.Inspect(`[{"role":"user","content":`+input.Raw()+"}]", func(list jsontree.Node) []string { return itemsOf(list, newID) })
	}
	for node := range input.Items() {
		if node.Kind() != jsontree.Object {
			continue
		}
		item, prefix := strings.Clone(node.Raw()), "fc_"
		if kind := node.Get("type").Str(); node.Get("role").Exists() {
			item, prefix = api.WithMember(api.WithMember(item, "type", `"message"`), "status", `"completed"`), "msg_"
		} else if kind == "reasoning" {
			prefix = "rs_"
		}
		if content := node.Get("content"); content.Kind() == jsontree.String {
			var w jsontree.Writer
			writeContent(&w, []wire.Part{{Kind: wire.KindText, Text: content.Text()}}, node.Get("role").Str() == "assistant")
			item = api.WithMember(item, "content", string(w.Buf))
		}
		if !node.Get("id").Given() {
			item = api.WithMember(item, "id", `"`+newID(prefix)+`"`)
		}
		items = append(items, item)
	}
	return items
}

func inputOf(req *wire.Request, newID func(prefix string) string) []string {
	return api.Inspect(string(req.Body), func(body jsontree.Node) []string { return itemsOf(body.Get("input"), newID) })
}

// recall turns away a request for a conversation that was deleted.
func recall(store *api.Store, req *wire.Request) *wire.Error {
	if req.ConversationID != "" && store.IsDeleted(req.ConversationID) {
		return notFound("Conversation", req.ConversationID)
	}
	return nil
}

// keep adds a request's input and its turn to their conversation.
func keep(reply *api.Reply) {
	if reply.Request.ConversationID == "" {
		return
	}
	items := inputOf(reply.Request, newItemID(reply.Store))
	for i := range reply.Turn.Parts {
		if r := (responseWriter{w: new(jsontree.Writer), req: reply.Request, turn: reply.Turn}); r.beginsItem(i) {
			r.item(i, r.itemStatus(i))
			items = append(items, string(r.w.Buf))
		}
	}
	reply.Store.Use(reply.Request.ConversationID, true, func(o *api.Object) { o.Items = append(o.Items, items...) })
}
