package wire

// Text is a JSON object or list that was left as it came. [Encode] writes it unchanged.
type Text string

// Open decodes one level: the objects and lists inside stay [Text].
func (t Text) Open() any {
	d := decoder{data: []byte(t), text: string(t)}
	if t[0] == '[' {
		list := []any{}
		for more := d.open('['); more; more = d.next('[') {
			list = append(list, d.shallow())
		}
		return list
	}
	object := map[string]any{}
	for more := d.open('{'); more; more = d.next('{') {
		key := d.key()
		object[key] = d.shallow()
	}
	return object
}

func (d *decoder) shallow() any {
	start := d.at
	if first := d.data[start]; first != '{' && first != '[' {
		return d.any()
	}
	d.skip()
	return Text(d.text[start:d.at])
}
