class LstmLayer(torch.nn.LSTM):
    def __init__(self, input_size, units, is_last):
        super().__init__(input_size, units, batch_first=True)
        self.is_last = is_last

    def forward(self, sequences):
        states, _ = super().forward(sequences)
        return states[:, -1] if self.is_last else states


def build_dense_layers(input_size, hidden_units, activation, dropout):
    modules = {"relu": "ReLU", "tanh": "Tanh", "sigmoid": "Sigmoid", "elu": "ELU", "linear": "Identity"}
    activation, dropout = np.atleast_1d(activation), np.atleast_1d(dropout)
    for index, units in enumerate(filter(None, np.atleast_1d(hidden_units).tolist())):
        yield torch.nn.Linear(input_size, units)
        yield getattr(torch.nn, modules[activation[min(index, len(activation) - 1)]])()
        yield torch.nn.Dropout(dropout[min(index, len(dropout) - 1)])
        input_size = units


def build_lstm_layers(input_size, units, dropout):
    dropout = np.atleast_1d(dropout)
    units = np.atleast_1d(units).tolist()
    for index, size in enumerate(units):
        yield LstmLayer(input_size, size, is_last=index == len(units) - 1)
        yield torch.nn.Dropout(dropout[min(index, len(dropout) - 1)])
        input_size = size


class Network:
    """Minimises the mean loss plus `penalty` times the sum of squared weights."""

    # Whether the result of an epoch is the mean of the weights after each of its steps.
    averages_weights = False

    def __init__(self, build_layers, epochs, learn_rate, penalty, batch_size=None, optimizer="adam", momentum=0,
                 loss="mse", bag=1, validation=0, stop_iter=None, standardize=True, standardize_target=True):
        vars(self).update(locals())

    def convert_inputs(self, X):
        return torch.tensor((X - self.mean) / self.std_dev, dtype=torch.float32)

    def fit_scaling(self, X):
        flat = X.reshape(-1, X.shape[-1])
        self.mean, self.std_dev = (flat.mean(axis=0), flat.std(axis=0)) if self.standardize else (0, 1)

    def choose_batch_size(self, row_count):
        return row_count

    def build_body(self, train):
        return torch.nn.Sequential(*self.build_layers(train.shape[-1]))

    def fit(self, X, y):
        self.fit_scaling(X)
        self.shift, self.scale = (y.mean(), y.std()) if self.standardize_target and not classes else (0, 1)
        if classes:
            labels, target = np.unique(y, return_inverse=True)
            self.output_size, target = len(labels), torch.tensor(target)
        else:
            self.output_size, target = 1, torch.tensor((y[:, None] - self.shift) / self.scale).float()
        train, validation = split_validation_rows(y, self.validation or (0.1 if self.stop_iter else 0))
        torch.manual_seed(seed)
        self.members = [self.train_member(self.convert_inputs(X), target, train, validation) for _ in range(self.bag)]
        return self

    def train_member(self, X, y, train, validation):
        train = torch.tensor(train)[torch.randint(len(train), (len(train),)) if self.bag > 1 else slice(None)]
        body = self.build_body(X[train])
        network = torch.nn.Sequential(body, torch.nn.Linear(body(X[:1]).shape[-1], self.output_size))
        weights = [values for name, values in network.named_parameters() if "weight" in name and values.ndim > 1]
        regression_loss = torch.nn.L1Loss() if self.loss == "mae" else torch.nn.MSELoss()
        compute_loss = torch.nn.CrossEntropyLoss() if classes else regression_loss
        if self.optimizer == "adam":
            optimizer = torch.optim.Adam(network.parameters(), self.learn_rate)
        else:
            optimizer = torch.optim.SGD(network.parameters(), self.learn_rate, self.momentum)
        best_loss, best_epoch, best_state = np.inf, 0, None
        for epoch in range(self.epochs):
            network.train()
            result = torch.optim.swa_utils.AveragedModel(network) if self.averages_weights else network
            for batch in train[torch.randperm(len(train))].split(self.batch_size or self.choose_batch_size(len(train))):
                optimizer.zero_grad()
                weight_decay = self.penalty * sum(values.square().sum() for values in weights)
                (compute_loss(network(X[batch]), y[batch]) + weight_decay).backward()
                optimizer.step()
                if self.averages_weights:
                    result.update_parameters(network)
            if self.stop_iter:
                loss = compute_loss(result.eval()(X[validation]), y[validation]).item()
                if loss < best_loss:
                    best_loss, best_epoch = loss, epoch
                    best_state = {name: values.clone() for name, values in result.state_dict().items()}
                if epoch - best_epoch >= self.stop_iter:
                    break
        if best_state:
            result.load_state_dict(best_state)
        return result.eval()

    def compute_outputs(self, X):
        return torch.stack([network(self.convert_inputs(X)) for network in self.members]).detach().double()

    def predict(self, X):
        return self.compute_outputs(X).mean(0)[:, 0].numpy() * self.scale + self.shift

    def predict_proba(self, X):
        return self.compute_outputs(X).softmax(-1).mean(0).numpy()
