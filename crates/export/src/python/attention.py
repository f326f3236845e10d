class FeatureEmbedding(torch.nn.Module):
    """Maps each feature to a token: its bias plus the embedding of its level, or its value times a vector.

    `level_counts` is 0 for a numeric feature. A missing value has an embedding of its own.
    """

    def __init__(self, level_counts, embedding_size, has_class_token):
        super().__init__()
        counts = torch.tensor(level_counts, dtype=torch.long)
        self.is_numeric, self.missing_codes, self.has_class_token = counts == 0, counts.clamp(min=1), has_class_token
        self.offsets = (self.missing_codes + 1).cumsum(0) - self.missing_codes - 1
        bound = embedding_size**-0.5
        token_count, embedding_count = len(counts) + has_class_token, (self.missing_codes + 1).sum()
        self.bias = torch.nn.Parameter(torch.empty(token_count, embedding_size).uniform_(-bound, bound))
        self.table = torch.nn.Embedding.from_pretrained(torch.zeros(embedding_count, embedding_size), freeze=False)
        vectors = torch.empty(self.is_numeric.sum(), embedding_size).uniform_(-bound, bound)
        self.table.weight.data[self.offsets[self.is_numeric]] = vectors

    def forward(self, X):
        codes = torch.where(X.isnan(), self.missing_codes, torch.where(self.is_numeric, 0, X)).long()
        scales = torch.where(self.is_numeric & ~X.isnan(), X, 1)
        tokens = self.table(self.offsets + codes) * scales[..., None]
        return torch.nn.functional.pad(tokens, (0, 0, int(self.has_class_token), 0)) + self.bias


class Attention(torch.nn.Module):
    """Multi-head attention of `queries` to `keys`, without an output projection."""

    def __init__(self, input_size, embedding_size, heads, scale=None):
        super().__init__()
        self.heads, self.scale, self.output_size = heads, scale, heads * int(np.ceil(embedding_size / heads))
        self.query, self.key, self.value = (torch.nn.Linear(input_size, self.output_size, bias=False) for _ in range(3))

    def forward(self, queries, keys):
        projections = self.query(queries), self.key(keys), self.value(keys)
        by_head = (values.unflatten(-1, (self.heads, -1)).transpose(1, 2) for values in projections)
        return torch.nn.functional.scaled_dot_product_attention(*by_head, scale=self.scale).transpose(1, 2).flatten(2)


class AttentionBlock(torch.nn.Module):
    """A pre-norm transformer block. With `context_count`, it attends across rows, to that many first rows."""

    def __init__(self, token_count, embedding_size, heads, dropout, context_count=0):
        super().__init__()
        size = embedding_size * (token_count if context_count else 1)
        self.context_count, self.dropout = context_count, torch.nn.Dropout(np.ravel(dropout)[0])
        self.attention_norm = torch.nn.LayerNorm(embedding_size)
        self.attention = Attention(size, embedding_size, heads)
        self.projection = torch.nn.Linear(self.attention.output_size, size)
        self.feed_forward = torch.nn.Sequential(
            torch.nn.LayerNorm(embedding_size),
            torch.nn.Linear(embedding_size, 2 * embedding_size),
            torch.nn.ReLU(),
            torch.nn.Linear(2 * embedding_size, embedding_size),
        )

    def forward(self, tokens):
        queries = keys = self.attention_norm(tokens)
        if self.context_count:
            queries = queries.flatten(1)[None]
            keys = queries[:, : self.context_count]
        tokens = tokens + self.dropout(self.projection(self.attention(queries, keys)).reshape(tokens.shape))
        return tokens + self.dropout(self.feed_forward(tokens))


class Saint(torch.nn.Module):
    """SAINT (Somepalli et al., 2021). Its attention across rows reads the first `context_rows` rows of `train`."""

    def __init__(self, level_counts, train, embedding_size, heads, attention_layers, context_rows, hidden_units,
                 dropout):
        super().__init__()
        self.context = train[:context_rows]
        self.embedding = FeatureEmbedding(level_counts, embedding_size, has_class_token=True)
        context_counts = ([0, len(self.context)] if context_rows else [0]) * attention_layers
        self.blocks = torch.nn.Sequential(
            *(AttentionBlock(len(level_counts) + 1, embedding_size, heads, dropout, count) for count in context_counts)
        )
        self.head = torch.nn.Sequential(*build_dense_layers(embedding_size, hidden_units, "relu", dropout))

    def forward(self, X):
        tokens = self.blocks(self.embedding(torch.cat([self.context, X])).relu())
        return self.head(tokens[len(self.context) :, 0])


class AutoInt(torch.nn.Module):
    """AutoInt (Song et al., 2019). With `hidden_units` it is AutoInt+, which adds a feed-forward branch."""

    def __init__(self, level_counts, train, embedding_size, heads, attention_layers, hidden_units, dropout):
        super().__init__()
        self.embedding = FeatureEmbedding(level_counts, embedding_size, has_class_token=False)
        self.layers, size = torch.nn.ModuleList(), embedding_size
        self.dropout = torch.nn.Dropout(np.ravel(dropout)[0])
        for _ in range(attention_layers):
            attention = Attention(size, embedding_size, heads, scale=1)
            residual, size = torch.nn.Linear(size, attention.output_size, bias=False), attention.output_size
            self.layers.append(torch.nn.ModuleList([attention, residual]))
        layers = build_dense_layers(len(level_counts) * embedding_size, hidden_units, "relu", dropout)
        self.branch = torch.nn.Sequential(*layers)

    def forward(self, X):
        tokens = embedded = self.embedding(X)
        for attention, residual in self.layers:
            tokens = self.dropout((attention(tokens, tokens) + residual(tokens)).relu())
        branches = [self.branch(embedded.flatten(1))] if self.branch else []
        return torch.cat([tokens.flatten(1), *branches], dim=1)


class AttentionNetwork(Network):
    """A network that reads a data frame with categories and missing values."""

    averages_weights = True

    def fit_scaling(self, X):
        self.level_counts = [len(X[name].cat.categories) if X[name].dtype == "category" else 0 for name in X]
        values, is_scaled = self.convert_levels(X), (np.array(self.level_counts) == 0) & self.standardize
        self.mean = np.where(is_scaled, values.mean().fillna(0), 0)
        self.std_dev = np.where(is_scaled, values.std(ddof=0).replace(0, np.inf).fillna(np.inf), 1)

    def convert_levels(self, X):
        return X.apply(lambda x: x.cat.codes.where(x.notna()) if x.dtype == "category" else x).astype(float)

    def convert_inputs(self, X):
        return super().convert_inputs(self.convert_levels(X).to_numpy())

    def choose_batch_size(self, row_count):
        return min(max(row_count // 20, 32), 128)

    def build_body(self, train):
        return self.build_layers(self.level_counts, train[torch.randperm(len(train))])
